/* SPDX-License-Identifier: GPL-2.0-only */
/* Hyplets on the cores that Linux runs on. One runs at a time, and the other cores watch it. */
#ifndef HOST_ONLINE_H
#define HOST_ONLINE_H

#include "task.h"

extern atomic_t online_busy;

void online_wait_for_lock(void);

/* Masks interrupts, and keeps every online hyplet from running. Returns the earlier mask. */
static __always_inline unsigned long online_lock(void)
{
	unsigned long flags;

	local_irq_save(flags);
	/* Pairs with the release in online_unlock(). */
	if (unlikely(atomic_xchg_acquire(&online_busy, 1)))
		online_wait_for_lock();
	return flags;
}

static __always_inline void online_unlock(unsigned long flags)
{
	/* Pairs with the acquires in online_lock() and online_wait_for_lock(). */
	atomic_set_release(&online_busy, 0);
	local_irq_restore(flags);
}

DEFINE_LOCK_GUARD_0(online, _T->flags = online_lock(), online_unlock(_T->flags),
		    unsigned long flags)

/* With the lock held: get the offlet ready now, so that the next interrupt needn't. */
static inline void online_prepare(struct job *job)
{
	if (job->ops->prepare)
		job->ops->prepare(&job->io);
}

/* A trigger's claim and release: see that some core can enforce the task's budget. */
int online_claim(struct task *task, char *why);
void online_release(struct task *task);

/* These begin and end the job, with hyplet_lock held. */
void online_begin(struct task *task);
void online_end(struct task *task);

/* With the online lock held: end the job, with its outputs safe. */
void online_finish(struct job *job);

/* With the online lock held. Returns 0, -ETIME after a runaway or -EFAULT after a fault. */
int online_call(struct task *task, u64 now, u64 now_ns, const long *args, long *result);

#endif
