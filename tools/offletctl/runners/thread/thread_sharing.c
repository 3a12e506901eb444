// SPDX-License-Identifier: MIT
#include "thread_sharing.h"

#include <sys/param.h>

#include "task/admit_files.h"
#include "thread_tasks.h"

/* A call with no more budget than this costs less to wait for than two switches of thread do. */
#define LONGEST_SHORT_CALL_NS 20000

/* How early the engine asks Linux to wake it from a call, unless that would leave no gaps */
#define WAKE_EARLY_NS 100000
#define WAKE_EARLY_MOST_SHARE 4 /* a quarter of the core's shortest period */

/* What a task's neighbours on its core ask of it */
struct neighbours {
	u64 fastest_rank; /* which is a period in ns */
	bool any_polls;
};

static struct neighbours neighbours_of(const struct local_task *task)
{
	struct neighbours neighbours = { .fastest_rank = JOB_RANK_LAST };

	for (size_t part = 0; part < thread_task_count; part++) {
		const struct local_task *other = &thread_tasks[part].local;

		if (other == task || other->config.cpu != task->config.cpu || other->job.is_idle)
			continue;
		neighbours.fastest_rank = MIN(neighbours.fastest_rank, other->job.own_rank);
		if (other->job.ops->poll)
			neighbours.any_polls = true;
	}
	return neighbours;
}

/* The engine begins a step only if its cost fits before a faster task's deadline. */
static int keep_clear_of_neighbours(struct thread_task *task)
{
	struct neighbours neighbours = neighbours_of(&task->local);
	struct job *job = &task->local.job;

	if (neighbours.fastest_rank >= job->own_rank && !neighbours.any_polls)
		return 0;
	if (job->budget <= LONGEST_SHORT_CALL_NS) {
		job->step_cost += job->budget;
		return 0;
	}
	job->step_cost += MIN(WAKE_EARLY_NS, neighbours.fastest_rank / WAKE_EARLY_MOST_SHARE);
	return caller_spawn(&task->caller, &task->local, task->local.config.cpu);
}

int thread_sharing_arrange(const struct checked *checked)
{
	struct checked placed = *checked;
	struct checked *file = &placed;
	int err;

	if (!HYPLET_IN_CIRCUIT(&checked->task->config))
		return 0;
	/* The file was admitted once, but `auto` may since have joined a named core. */
	err = admit_files(&file, 1);
	if (!err)
		err = source_verdict(checked->task->source);

	for (size_t part = 0; !err && part < thread_task_count; part++) {
		struct local_task *task = &thread_tasks[part].local;

		/* On its core the members take turns. */
		if (!placed.patience_ns[part])
			continue;
		/*
		 * A response leaves out what Linux adds. If a job were overdue as soon as that had
		 * passed, it would often go ahead of faster ones on a core that has time for all.
		 */
		task->job.patience =
			MAX(placed.patience_ns[part], job_period_ns(&task->config) / 2);
		task->job.spare_calls = placed.spare_calls[part];
		if (task->hyplet)
			err = keep_clear_of_neighbours(&thread_tasks[part]);
	}
	return err;
}
