// SPDX-License-Identifier: GPL-2.0-only
#include "rerun.h"

#include "support/support.h"

static bool is_same_task(const struct hyplet_config *one, const struct hyplet_config *other)
{
	return !strcmp(one->origin, other->origin);
}

int rerun_check(const struct task *earlier, const struct hyplet_config *config, char *why)
{
	const char *name = config->name, *origin = earlier->config.origin;

	if (task_is_live(earlier))
		return refuse(why, -EEXIST,
			      "a task named %s is already running; stop it, or rename this one",
			      name);
	if (earlier->abandoned)
		return refuse(why, -EBUSY, "task %s was lost with its core; reboot", name);
	if (earlier->state == HYPLET_FAILED && lines_hold_outputs(&earlier->lines) &&
	    !is_same_task(&earlier->config, config))
		return refuse(
			why, -EBUSY,
			"another task named %s, from %s, has failed and is holding its outputs safe; rename this one, or release them with `offletctl reset %s`",
			name, *origin ? origin : "a program", name);
	return 0;
}

/* Counts and the last fault carry over, unless the earlier run was only a namesake. */
void rerun_begin(struct task *task, struct task *earlier)
{
	task->earlier = earlier;
	earlier->hidden = true;
	if (!is_same_task(&earlier->config, &task->config))
		return;

	task->job.counters.runaways = earlier->job.counters.runaways;
	task->job.counters.faults = earlier->job.counters.faults;
	task->shared->mishaps = job_mishaps(&task->job);
	if (HYPLET_IS_OWN_FAULT(earlier->job.fault.reason)) {
		task->job.fault = earlier->job.fault;
		task->place = earlier->place;
		task->place_time_ns = earlier->place_time_ns;
	}
}

/* Any output that the new run has no use for is released now. */
void rerun_commit(struct task *task)
{
	if (!task->earlier)
		return;
	lines_own_borrowed(&task->lines);
	task_forget(task->earlier);
	task->earlier = NULL;
}

void rerun_undo(struct task *task)
{
	lines_return_borrowed(&task->lines);
	task->earlier->hidden = false;
	task->earlier = NULL;
}
