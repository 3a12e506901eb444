/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The end of a cycle: what is counted for it, on any core and whatever triggered it. */
#ifndef ENGINE_CYCLE_H
#define ENGINE_CYCLE_H

#include "job.h"
#include "port.h"
#include "uapi/histogram.h"

/* What a cycle was an answer to. That decides what it can be late for. */
enum cycle_kind {
	CYCLE_AT_DEADLINE, /* it was due at job->due, and began at job->start */
	CYCLE_AFTER_WAIT, /* likewise, but its deadline was counted when it was left unfinished */
	CYCLE_ON_EVENT, /* a poll saw an event at job->ready_at, and the call began at job->start */
	CYCLE_ON_REQUEST, /* a hypRPC client asked for it, so it is never late */
};

static __always_inline void count_lateness(struct job *job, u64 late_ns, u64 now_ns)
{
	struct hyplet_stats *stats = job->stats;
	u64 gap_ns = now_ns - job->last_ns;

	job->last_ns = now_ns;
	job->io.cycle++;
	if (unlikely((s64)gap_ns > (s64)stats->max_gap_ns))
		stats->max_gap_ns = gap_ns;
	/* Only a new maximum can be the first to pass the task's limit. */
	if (unlikely(stats_add(stats, late_ns, now_ns)))
		job_check_lateness(job, late_ns, now_ns);
}

/* The cycle that was due at job->due began at job->start. Count it, and move along the grid. */
static __always_inline void count_deadline(struct job *job)
{
	u64 start = job->start;

	count_lateness(job, clock_span_ns(&job->clock, (start - job->due) & job->lateness_mask),
		       job->start_ns);
	job->deadline += job->period;
	if (unlikely(job_deadline(job) <= start))
		job_catch_up(job, start);
}

/*
 * Every cycle ends here. @kind is a constant at each call, so only its own steps are compiled in.
 * For the two kinds that have a deadline this reads the counter, and returns it so that the caller
 * needn't read it again. For the others it returns 0. @engine is NULL on an online core.
 */
static __always_inline u64 cycle_done(struct engine *engine, struct job *job, enum cycle_kind kind)
{
	u64 now;

	switch (kind) {
	case CYCLE_ON_REQUEST:
		job->io.cycle++;
		return 0;
	case CYCLE_ON_EVENT:
		count_lateness(job, clock_span_ns(&job->clock, job->start - job->ready_at),
			       job->start_ns);
		return 0;
	case CYCLE_AT_DEADLINE:
		count_deadline(job);
		break;
	case CYCLE_AFTER_WAIT:
		break;
	}
	now = port_now(engine);
	/* An overrun is a cycle that ends after the next one was due. */
	if (unlikely(now > job_deadline(job)) && job->period)
		job->counters.overruns++;
	return now;
}

#endif
