/* SPDX-License-Identifier: GPL-2.0-only */
/* Hyplets on the cores that Linux runs on. One runs at a time, and the other cores watch it. */
#ifndef HOST_ONLINE_H
#define HOST_ONLINE_H

#include "task.h"

/* Masks interrupts, and keeps every online hyplet from running. */
void online_lock(void);
void online_unlock(void);

/* A trigger's claim and release: see that some core can enforce the task's budget. */
int online_claim(struct task *task, char *why);
void online_release(struct task *task);

/* These begin and end the job, with hyplet_lock held. */
void online_begin(struct task *task);
void online_end(struct task *task);

/* With the online lock held. Returns 0, -ETIME after a runaway or -EFAULT after a fault. */
int online_call(struct task *task, u64 now, const long *args, long *result);

#endif
