/* SPDX-License-Identifier: GPL-2.0-only */
/* The partition's memory after its file. It is handed out before any task starts, and for good. */
#ifndef PARTITION_ARENA_H
#define PARTITION_ARENA_H

#include <linux/types.h>

void arena_init(void *start, void *end);

/* Returns whole pages of zeros, in the window. `offletctl partition` has seen that there is room.
 */
void *arena_take(u64 size);

#endif
