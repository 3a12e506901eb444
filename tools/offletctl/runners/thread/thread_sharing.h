/* SPDX-License-Identifier: MIT */
/* How the members of a circuit share a thread's core: which of their calls can be interrupted. */
#ifndef RUNNERS_THREAD_SHARING_H
#define RUNNERS_THREAD_SHARING_H

#include "task/checked.h"

/*
 * Once each part has its core: admit the tasks of each core, and start a caller (caller.h) for
 * every hyplet that could hold up a neighbour. For a lone task this does nothing.
 */
int thread_sharing_arrange(const struct checked *checked);

#endif
