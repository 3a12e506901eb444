/* SPDX-License-Identifier: MIT */
/*
 * What a hyp_spinlock holds: 0 when it is free, and otherwise a thread's id or a hyplet's mark.
 *
 * A mark has the task's id, and its count of mishaps (runaways and faults). A hypRPC server
 * outlives a mishap but the call that took the lock doesn't, so an older count shows a dead holder.
 */
#ifndef HYPLET_LOCK_H
#define HYPLET_LOCK_H

#include <offlet/offlet.h>
#include <stdint.h>

#define LOCK_HELD_BY_HYPLET 0x80000000U
#define LOCK_MISHAPS_MASK 0x7f000000U
#define LOCK_MISHAPS_SHIFT 24
#define LOCK_TASK_MASK 0x00ffffffU

static inline unsigned int lock_mark(uint64_t task_id, uint64_t mishaps)
{
	return LOCK_HELD_BY_HYPLET | (mishaps << LOCK_MISHAPS_SHIFT & LOCK_MISHAPS_MASK) |
	       (task_id & LOCK_TASK_MASK);
}

/* hyp_lock() for one of Linux's threads. The library supplies it, since it needs libc. */
int lock_from_thread(hyp_spinlock *lock);

#endif
