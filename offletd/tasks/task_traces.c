// SPDX-License-Identifier: MIT
/* Finds the trace that a user means, or else says why there is none. */
#include "task_traces.h"

static int explain_absence(const struct task *task, struct task *const *recorded, size_t count)
{
	static struct hyplet_status status;
	bool has_recorder = false;
	int err;

	for (size_t i = 0; i < count; i++) {
		err = task_status(recorded[i], &status);
		if (err)
			return err;
		has_recorder |= HYPLET_HAS_RECORDER(&status.config);
	}
	err = task_status(task, &status);
	if (err)
		return err;
	return trace_explain_absence(&status.config, has_recorder, !task_is_live(task));
}

/* @recorded is the task itself, or a circuit's members. */
static int find_best(const struct task *task, struct task *const *recorded, size_t count,
		     enum hyplet_trace_choice choice, struct hyplet_trace **ret)
{
	auto_free struct hyplet_trace *best = trace_new();
	auto_free struct hyplet_trace *next = trace_new();

	if (!best || !next)
		return fail_memory();
	for (size_t i = 0; i < count; i++) {
		int err = recorded[i]->ops->trace(recorded[i], choice, next);

		if (err)
			return err;
		COPY_TEXT(next->task, recorded[i]->name);
		trace_keep_better(&best, &next);
	}
	if (!best->count)
		return explain_absence(task, recorded, count);
	*ret = take(best);
	return 0;
}

int task_find_trace(const struct task *task, enum hyplet_trace_choice choice,
		    struct hyplet_trace **ret)
{
	struct task *parts[HYPLET_MAX_PARTS];
	int count = task_parts(task, parts);

	if (count < 0)
		return count;
	if (task_is_head(task))
		return find_best(task, &parts[1], count - 1, choice, ret);
	return find_best(task, &parts[task->part], 1, choice, ret);
}
