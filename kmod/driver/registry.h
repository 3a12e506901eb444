/* SPDX-License-Identifier: GPL-2.0-only */
/* The offlets that other modules offer. Callers hold hyplet_lock. */
#ifndef DRIVER_REGISTRY_H
#define DRIVER_REGISTRY_H

#include <linux/seq_file.h>

#include "include/offlet.h"

/* Returns NULL, or the offlet with a reference on its module, for the caller to module_put(). */
const struct offlet_ops *registry_get(const char *name, int cpu);

/* Print each one's name on a line. */
void registry_show(struct seq_file *file);

#endif
