// SPDX-License-Identifier: GPL-2.0-only
#include "task_trace.h"

#include "support/support.h"

int task_begin_recording(struct task *task, char *why)
{
	/* A lone task's start can be refused and then tried again. */
	if (task->recorder)
		return 0;
	if (kept_recorder_attach(&task->job, &task->snapshot, &task->config, &task->recorder))
		return refuse(
			why, -ENOMEM,
			"the kernel has no memory for the task's recorder; free some, or give the task 'trace: false'");
	return 0;
}

void task_keep_failed_recorder(struct task *task)
{
	/* A run with no cycle has nothing to show, so an earlier failure's cycles stay. */
	if (!task->recorder || !READ_ONCE(task->recorder->recorder->next))
		return;
	task->recorder->fault = task->job.fault;
	kept_recorder_put(task->failed_recorder);
	task->failed_recorder = kept_recorder_get(task->recorder);
}

void task_trace(const struct task *task, enum hyplet_trace_choice choice,
		struct hyplet_trace *trace)
{
	if (task->failed_recorder && choice == HYPLET_TRACE_FAILURE_OR_WORST) {
		recorder_read(task->failed_recorder->recorder, true, trace);
		trace->fault = task->failed_recorder->fault;
		return;
	}
	if (!task->recorder)
		return;
	/* With no deadlines no cycle is the worst, so the latest tell the most. */
	if (!HYPLET_IS_PERIODIC(task->config.trigger))
		recorder_read(task->recorder->recorder, true, trace);
	/* A free run may outpace every try at those, but the cycles around its "worst" stay put. */
	if (!trace->count)
		recorder_read(task->recorder->recorder, false, trace);
}
