// SPDX-License-Identifier: MIT
/* One task's status and trace, from a partition's reports. */
#include <sys/param.h>

#include "common/report/traces.h"
#include "engine/job_stats_report.h"
#include "partition_view.h"
#include "tasks/recorder_copy.h"

/* The payload may have died in the middle of a change, so no reader waits for ever. */
#define NEWS_TRIES 1000

static void copy_news(const struct partition_news *from, struct partition_news *news)
{
	for (int tries = 0; tries < NEWS_TRIES; tries++) {
		/* Pairs with the release in task_news_publish(). */
		uint64_t version = smp_load_acquire(&from->version);

		*news = *from;
		/* Pairs with the barrier in task_news_publish(). */
		smp_rmb();
		if (version % 2 == 0 && READ_ONCE(from->version) == version)
			return;
	}
}

/* The news as the payload would give it, if it could tell of its own end */
static void read_news(const struct partition_view *view, size_t index, struct partition_news *news)
{
	copy_news(&view->reports->tasks[index].news, news);
	if (news->state == HYPLET_FAILED)
		return;
	if (view->health == VIEW_STARTING) {
		news->state = HYPLET_STARTING;
	} else if (view->health != VIEW_RUNNING || news->state > HYPLET_FAILED) {
		news->state = HYPLET_FAILED;
		news->ended_ns = view->progress_ns;
		news->fault = (struct hyplet_fault){
			.reason = HYPLET_CORE_LOST,
			.time_ns = view->progress_ns,
		};
	}
}

void view_brief_status(const struct partition_view *view, size_t index,
		       struct hyplet_status *status)
{
	struct partition_news news;

	read_news(view, index, &news);
	status->state = news.state;
	status->started_ns = news.started_ns;
}

static void copy_variables(struct hyplet_variables *to, const struct hyplet_variables *from,
			   const u64 bits[HYPLET_MAX_VARIABLES], u64 nulls)
{
	*to = *from;
	to->count = MIN(to->count, HYPLET_MAX_VARIABLES);
	for (size_t i = 0; i < to->count; i++) {
		struct hyplet_variable *variable = &to->at[i];

		variable->name[sizeof(variable->name) - 1] = '\0';
		variable->wired_to[sizeof(variable->wired_to) - 1] = '\0';
		variable->bits = bits[i];
		variable->is_null = nulls >> i & 1;
	}
}

void view_status(const struct partition_view *view, size_t index, struct hyplet_status *status)
{
	const struct partition_task *task = &view->reports->tasks[index];
	struct partition_news news;

	read_news(view, index, &news);
	memset(status, 0, sizeof(*status));
	status->state = news.state;
	status->started_ns = news.started_ns;
	status->ended_ns = news.ended_ns;
	status->held_safe = news.held_safe;
	status->counters = news.counters;
	status->fault = news.fault;
	if (news.state == HYPLET_FAILED && news.fault.reason != HYPLET_CORE_LOST)
		status->place = task->place;
	status->lost = READ_ONCE(task->shared.rows.lost) + READ_ONCE(task->shared.prints.lost);
	status->digest = task->digest;
	status->costs = task->costs;
	copy_variables(&status->values, &task->values, news.values, news.null_values);
	copy_variables(&status->params, &task->params, news.params, 0);
	job_stats_report(&task->stats[news.stats_in_use % ARRAY_SIZE(task->stats)],
			 &view->reports->clock, status);

	status->config = task->config;
	COPY_TEXT(status->config.name, view->tasks[index].name);
	status->config.origin[sizeof(status->config.origin) - 1] = '\0';
	/* Its hart is none of Linux's CPUs, whose numbers may be the same. */
	status->config.cpu = -1;
}

static bool read_from_reports(const void *recorder, void *to, size_t size, size_t offset)
{
	memcpy(to, (const char *)recorder + offset, size);
	return true;
}

static int fail_garbled(const char *name)
{
	return fail(-EIO, "the recorder of %s is garbled; reset the board", name);
}

/* Reads the cycles around the worst one, or with @wants_last the latest. */
static int read_recorder(const struct partition_view *view, size_t index, bool wants_last,
			 struct hyplet_trace *trace)
{
	const struct partition_task *task = &view->reports->tasks[index];
	const char *name = view->tasks[index].name;
	const struct recorder_source source = {
		.read = read_from_reports,
		.context = task->recorder,
		.bytes = READ_ONCE(task->recorder_bytes),
	};
	int err;

	memset(trace, 0, sizeof(*trace));
	if (!source.bytes)
		return 0;
	if (source.bytes > sizeof(task->recorder))
		return fail_garbled(name);
	err = recorder_copy_trace(&source, wants_last, trace);
	if (err == -EIO)
		return fail_garbled(name);
	if (err == -EBUSY)
		return fail(err, "task %s records faster than its trace can be copied; try again",
			    name);
	return err;
}

int view_trace(const struct partition_view *view, size_t index, enum hyplet_trace_choice choice,
	       struct hyplet_trace *trace)
{
	bool has_deadlines = HYPLET_IS_PERIODIC(view->reports->tasks[index].config.trigger);
	struct partition_news news;
	int err;

	read_news(view, index, &news);
	/* With no deadlines no cycle is the worst, so the latest tell the most. */
	if (news.state != HYPLET_FAILED || choice == HYPLET_TRACE_WORST)
		return read_recorder(view, index, !has_deadlines, trace);
	err = read_recorder(view, index, true, trace);
	if (!err)
		trace->fault = news.fault;
	return err;
}
