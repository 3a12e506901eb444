/* SPDX-License-Identifier: GPL-2.0-only */
/* Counted allocations, refusals, and the one lock. */
#ifndef SUPPORT_SUPPORT_H
#define SUPPORT_SUPPORT_H

#include <linux/hrtimer.h>
#include <linux/mutex.h>
#include <linux/types.h>

/* Guards every core, task, line and offlet type. It is taken before any mmap_lock. */
extern struct mutex hyplet_lock;

/* All zeroed. The frees accept NULL. */
void *memory_alloc(size_t size);
void *memory_alloc_mappable(size_t size);
void memory_free(const void *memory);
void *page_alloc(void);
void page_free(void *page);
long allocations_live(void);

/* In the lab's builds, true at the step that the parameter fail_step names. */
bool step_fails(void);

/* Put the cause and the remedy in @why, which holds HYPLET_WHY_SIZE bytes; return @err. */
__printf(3, 4) int refuse(char *why, int err, const char *format, ...);

/* A timer whose function runs in the interrupt, on PREEMPT_RT too */
void hard_timer_init(struct hrtimer *timer, enum hrtimer_restart (*function)(struct hrtimer *));

#endif
