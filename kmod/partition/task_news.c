// SPDX-License-Identifier: GPL-2.0-only
#include "task_news.h"

#include "hyplet_memory.h"
#include "uapi/ring.h"

static enum hyplet_state state_of(const struct job *job)
{
	if (job->phase == JOB_ENDED)
		return job->failed ? HYPLET_FAILED : HYPLET_STOPPED;
	return job->started_ns ? HYPLET_RUNNING : HYPLET_STARTING;
}

static void copy_variables(const struct own_task *task, struct partition_news *news)
{
	const struct job *job = task->job;

	if (!job->has_hyplet) {
		for (u64 i = 0; i < job->columns; i++)
			news->values[i] = job->io.row[i];
		news->null_values = job->has_row ? job->io.nulls : ~0ULL;
		return;
	}
	for (u64 i = 0; i < task->snapshot.values.count; i++)
		news->values[i] = *job->values[i];
	for (u64 i = 0; i < task->snapshot.params.count; i++)
		news->params[i] = *job->params[i];
}

static void write_news(const struct own_task *task, struct partition_news *news)
{
	const struct job *job = task->job;

	news->state = state_of(job);
	news->started_ns = job->started_ns;
	if (job->phase == JOB_ENDED)
		news->ended_ns = clock_time_ns(&job->clock, job->ended_at);
	if (job->part)
		news->held_safe = interlock_holding(job->part);
	news->stats_in_use = job->stats - task->report->stats;
	news->counters = job->counters;
	news->counters.cycles = job->io.cycle;
	news->fault = job->fault;
	copy_variables(task, news);
}

void task_news_publish(struct own_task *task)
{
	struct partition_news *news = &task->report->news;
	struct hyplet_shared *shared = task->job->shared;

	if (task->job->phase == JOB_ENDED && task->job->fault.reason == HYPLET_ASSERTION &&
	    !hyplet_memory_copy_assertion(task))
		return;
	/* Linux may be gone, so a ring keeps its newest entries and waits for no reader. */
	ring_consume(&shared->rows, READ_ONCE(shared->rows.head));
	ring_consume(&shared->prints, READ_ONCE(shared->prints.head));

	WRITE_ONCE(news->version, news->version + 1);
	smp_wmb(); /* a reader that sees any of the changes sees the odd version */
	write_news(task, news);
	smp_store_release(&news->version, news->version + 1);
}
