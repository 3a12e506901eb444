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
	if (earlier->state == HYPLET_FAILED && task_holds_outputs(earlier) &&
	    !is_same_task(&earlier->config, config))
		return refuse(
			why, -EBUSY,
			"another task named %s, from %s, has failed and is holding its outputs safe; rename this one, or release them with `offletctl reset %s`",
			name, *origin ? origin : "a program", name);
	return 0;
}

static void carry_over(struct task *task, const struct task *earlier)
{
	task->job.counters.runaways = earlier->job.counters.runaways;
	task->job.counters.faults = earlier->job.counters.faults;
	task->shared->mishaps = job_mishaps(&task->job);
	task->failed_recorder = kept_recorder_get(earlier->failed_recorder);
	if (HYPLET_IS_OWN_FAULT(earlier->job.fault.reason)) {
		task->job.fault = earlier->job.fault;
		task->place = earlier->place;
		task->place_time_ns = earlier->place_time_ns;
	}
}

/* Counts, the last fault and its trace carry over by name, but not from a mere namesake. */
void rerun_begin(struct task *head, struct task *earlier)
{
	struct task *part, *old;

	head->earlier = earlier;
	for_each_part(old, earlier) {
		old->hidden = true;
		if (!is_same_task(&earlier->config, &head->config))
			continue;
		for_each_part(part, head)
			if (!strcmp(part->config.name, old->config.name))
				carry_over(part, old);
	}
}

/* Any output that the new run has no use for is released now. */
void rerun_commit(struct task *head)
{
	struct task *part;

	if (!head->earlier)
		return;
	for_each_part(part, head)
		lines_own_borrowed(&part->lines);
	task_forget(head->earlier);
	head->earlier = NULL;
}

void rerun_undo(struct task *head)
{
	struct task *part;

	if (!head->earlier)
		return;
	for_each_part(part, head)
		lines_return_borrowed(&part->lines);
	for_each_part(part, head->earlier)
		part->hidden = false;
	head->earlier = NULL;
}
