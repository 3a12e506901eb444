/* SPDX-License-Identifier: MIT */
/* Matches a circuit's wires, conditions and recorded values with what its members really have. */
#ifndef TASK_RESOLVE_LINKS_H
#define TASK_RESOLVE_LINKS_H

#include "checked.h"

/*
 * Fills in checked->links, in the order of their readers, once the hyplets have been opened. What
 * doesn't match becomes errors of the task. Fails only without memory.
 */
int resolve_links(struct checked *checked);

#endif
