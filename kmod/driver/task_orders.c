// SPDX-License-Identifier: GPL-2.0-only
#include "task_orders.h"

#include <linux/delay.h>

#include "uapi/histogram.h"
#include "driver/triggers/online_guard.h"
#include "support/support.h"

/*
 * The core answers between two calls, and a call may be long. So this waits without hyplet_lock,
 * and nothing but another order to the same task waits for it.
 */
static int await_answer(struct task *task)
{
	const struct job *job = &task->job;

	while (!job_has_answered(job) && !job_has_ended(job) && task_is_live(task))
		usleep_range(CORE_POLL_US, 2 * CORE_POLL_US);
	if (job_has_answered(job))
		return 0;
	return job_has_ended(job) ? -ESRCH : -ETIMEDOUT;
}

int task_set(struct task *task, const struct hyplet_set *set)
{
	guard(mutex)(&task->order_lock);
	scoped_guard(mutex, &hyplet_lock) {
		if (task->state != HYPLET_RUNNING || job_has_ended(&task->job))
			return -ESRCH;
		if ((u64)set->mask >> task->snapshot.params.count)
			return -EINVAL;
		if (!task->core) {
			guard(online)();
			job_set(&task->job, set, ktime_get_raw_ns());
			return 0;
		}
		task->job.mail.set = *set;
		job_post(&task->job, JOB_SET);
	}
	return await_answer(task);
}

/* Returns with the job using @fresh, or else -ESRCH if it never will. */
static int swap_stats(struct task *task, struct hyplet_stats *fresh)
{
	scoped_guard(mutex, &hyplet_lock) {
		if (task->abandoned)
			return -ESRCH;
		if (!task->core || job_has_ended(&task->job)) {
			guard(online)();
			task->job.stats = fresh;
			return 0;
		}
		task->job.mail.stats = fresh;
		job_post(&task->job, JOB_SWAP_STATS);
	}
	return await_answer(task);
}

/* The core can't spare the time to clear a histogram, so it is handed a clear one. */
int task_clear_stats(struct task *task)
{
	struct hyplet_stats *old, *fresh = memory_alloc(sizeof(*fresh));
	int err;

	if (!fresh)
		return -ENOMEM;
	stats_clear(fresh);
	guard(mutex)(&task->order_lock);
	old = READ_ONCE(task->job.stats);
	err = swap_stats(task, fresh);

	/* A status may be reading the old one. A stranded core may yet touch either. */
	guard(mutex)(&hyplet_lock);
	if (!err)
		memory_free(old);
	else if (err == -ESRCH)
		memory_free(fresh);
	return err;
}
