// SPDX-License-Identifier: GPL-2.0-only
/* What passes between a task and the outside: its values, parameters and statistics. */
#include "engine/stats.h"
#include "online.h"
#include "support/support.h"
#include "task.h"

/* Copy out what will be gone once the task's memory is. */
void task_sample(struct task *task)
{
	if (task->shared)
		task->lost =
			READ_ONCE(task->shared->rows.lost) + READ_ONCE(task->shared->prints.lost);
	if (!task->image)
		return;
	for (u64 i = 0; i < task->values.count; i++)
		task->values.at[i].bits = READ_ONCE(*task->value_words[i]);
	for (u64 i = 0; i < task->params.count; i++)
		task->params.at[i].bits = READ_ONCE(*task->job.params[i]);
}

void task_status(struct task *task, struct hyplet_status *status)
{
	if (task_is_live(task))
		task_sample(task);
	status->id = task->id;
	status->state = task->state;
	status->pid = task->pid;
	status->injected = task->injected;
	status->ended_ns = task->ended_ns;
	status->lost = task->lost;
	status->digest = task->digest;
	status->values = task->values;
	status->params = task->params;
	status->config = task->config;
	job_report(&task->job, status);
	if (status->fault.time_ns == task->place_time_ns)
		status->place = task->place;
}

int task_set(struct task *task, const struct hyplet_set *set)
{
	if (task->state != HYPLET_RUNNING)
		return -ESRCH;
	if ((u64)set->mask >> task->params.count)
		return -EINVAL;
	if (task->core) {
		task->core->nanovisor->engine.mail.set = *set;
		return core_order(task->core, ENGINE_SET, &task->job);
	}
	guard(online)();
	job_set(&task->job, set, ktime_get_raw_ns());
	return 0;
}

/* The core can't spare the time to clear a histogram, so it is handed a clear one. */
int task_clear_stats(struct task *task)
{
	struct hyplet_stats *old = task->job.stats, *fresh;
	int err = 0;

	if (task->abandoned)
		return -EIO;
	fresh = memory_alloc(sizeof(*fresh));
	if (!fresh)
		return -ENOMEM;
	stats_clear(fresh);
	if (task->core) {
		task->core->nanovisor->engine.mail.stats = fresh;
		err = core_order(task->core, ENGINE_SWAP_STATS, &task->job);
	} else {
		guard(online)();
		task->job.stats = fresh;
	}
	if (!err)
		memory_free(old);
	return err;
}
