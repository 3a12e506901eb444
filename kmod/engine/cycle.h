/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The end of a cycle: what is counted for it, on any core and whatever triggered it. */
#ifndef ENGINE_CYCLE_H
#define ENGINE_CYCLE_H

#include "engine.h"
#include "port.h"

/* What a cycle was an answer to. That decides what it can be late for. */
enum cycle_kind {
	CYCLE_AT_DEADLINE, /* it was due at job->due, and began at job->start */
	CYCLE_AFTER_WAIT, /* likewise, but its deadline was counted when it was left unfinished */
	CYCLE_ON_EVENT, /* a poll saw an event at job->ready_at, and the call began at job->start */
	CYCLE_ON_REQUEST, /* a hypRPC client asked for it, so it is never late */
};

/* A call has ended after @ticks. Count it once its result has reached the pins. */
static __always_inline void note_call(struct job *job, u64 ticks, long result)
{
	job->latest.call_ticks = ticks;
	job->latest.result = result;
}

static __always_inline void count_call(struct job *job)
{
	u64 ticks = job->latest.call_ticks, *brief_calls = job->brief_calls;

	if (unlikely(ticks >= job->notable_call))
		job_count_notable_call(job);
	else
		brief_calls[ticks]++;
}

static __always_inline void count_lateness(struct job *job, u64 late, u64 now_ns)
{
	struct job_stats *stats = job->stats;
	u64 gap_ns = now_ns - job->latest.time_ns, late_ns = clock_span_ns(&job->clock, late);

	job->latest.time_ns = now_ns;
	job->latest.lateness_ns = late_ns;
	job->io.cycle++;
	if (unlikely((s64)gap_ns > (s64)stats->lateness.max_gap_ns))
		stats->lateness.max_gap_ns = gap_ns;
	if (unlikely(late_ns >= job->notable_lateness_ns))
		job_count_notable_lateness(job);
	else
		stats->brief_lateness[late]++;
}

static __always_inline void record_cycle(struct job *job)
{
	if (job->recorder)
		recorder_add(job->recorder, &job->latest);
}

/* The job's latest step has run into its next period. */
static __always_inline void count_overrun(struct engine *engine, struct job *job, u64 now)
{
	job->counters.overruns++;
	if (engine)
		timeline_add(&engine->timeline, HYPLET_CAUSE_CALL, job, job->start, now);
}

/* The cycle that was due at job->due began at job->start. Count it, and move along the grid. */
static __always_inline void count_deadline(struct job *job)
{
	u64 start = job->start;

	count_lateness(job, (start - job->due) & job->lateness_mask, job->start_ns);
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
		count_lateness(job, job->start - job->ready_at, job->start_ns);
		record_cycle(job);
		return 0;
	case CYCLE_AT_DEADLINE:
		count_deadline(job);
		break;
	case CYCLE_AFTER_WAIT:
		break;
	}
	record_cycle(job);
	now = port_now(engine);
	/* An overrun is a cycle that ends after the next one was due. */
	if (unlikely(now > job_deadline(job)) && job->period)
		count_overrun(engine, job, now);
	return now;
}

#endif
