/* SPDX-License-Identifier: GPL-2.0-only */
/* Hyplets on the cores that Linux runs on. One runs at a time, and the other cores watch it. */
#ifndef TRIGGERS_ONLINE_GUARD_H
#define TRIGGERS_ONLINE_GUARD_H

#include "driver/task.h"
#include "engine/cycle.h"

/*
 * online.call is the number of calls so far times ONLINE_STAGES, plus one of these stages. The
 * count keeps a slow guard from cutting off a later call than the one that it saw.
 */
enum online_stage {
	ONLINE_IDLE,
	ONLINE_CALLING,
	ONLINE_CUTTING, /* a guard is emptying the hyplet's page table */
	ONLINE_CUT, /* it has done so, and the caller must restore the table */
	ONLINE_STAGES
};

/* The lock, and the call in progress. Only this file and online_guard.c touch them. */
extern struct online {
	atomic_t busy;
	atomic64_t call;
	struct task *caller;
	u64 budget_ends_at;
	u64 grace;
} online;

/* The slow paths of the inline functions below */
void online_wait_for_lock(void);
void online_restore_table(s64 idle);
int online_call_failed(struct job *job, s64 calling, u64 syndrome, u64 pc);

/* Masks interrupts, and keeps every online hyplet from running. Returns the earlier mask. */
static __always_inline unsigned long online_lock(void)
{
	unsigned long flags;

	local_irq_save(flags);
	/* Pairs with the release in online_unlock(). */
	if (unlikely(atomic_xchg_acquire(&online.busy, 1)))
		online_wait_for_lock();
	return flags;
}

static __always_inline void online_unlock(unsigned long flags)
{
	/* Pairs with the acquires in online_lock() and online_wait_for_lock(). */
	atomic_set_release(&online.busy, 0);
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

/* These begin the job, with hyplet_lock held, and end it if it is running. */
void online_begin(struct task *task);
void online_end(struct task *task);

/* With the online lock held: end the job, with its outputs safe. */
void online_finish(struct job *job);

/* Mark the call as over. Returns whether a guard had cut it off, whose work this then undoes. */
static __always_inline bool online_end_call(s64 calling)
{
	s64 idle = calling - ONLINE_CALLING + ONLINE_STAGES;

	if (likely(atomic64_cmpxchg_relaxed(&online.call, calling, idle) == calling))
		return false;
	online_restore_table(idle);
	return true;
}

/*
 * With the online lock held, call the hyplet. Returns 0, -ETIME after a runaway or -EFAULT after a
 * fault.
 */
static __always_inline int online_call(struct task *task, u64 now, u64 now_ns, const long *args,
				       long *result)
{
	struct job *job = &task->job;
	struct arch_frame *frame = &job->call.frame;
	s64 calling = atomic64_read(&online.call) + ONLINE_CALLING;
	struct port_outcome outcome;

	WRITE_ONCE(job->shared->now_ns, now_ns);
	online.caller = task;
	WRITE_ONCE(online.budget_ends_at, now + frame->budget);
	WRITE_ONCE(online.grace, frame->grace);
	/* Pairs with the acquire in enforce_budget(). */
	atomic64_set_release(&online.call, calling);
	outcome = arch_call_online(frame, (long)now_ns, args);
	note_call(job, arch_counter() - now, outcome.returned ? outcome.result : 0);
	if (unlikely(job->latest.call_ticks > frame->budget))
		job->counters.over_budget++;
	if (unlikely(!outcome.returned))
		return online_call_failed(job, calling, outcome.syndrome, outcome.pc);
	online_end_call(calling);
	if (unlikely(READ_ONCE(job->shared->asks)) && job_blame_for_asks(job, 0, frame->entry))
		return -EFAULT;
	*result = outcome.result;
	return 0;
}

#endif
