/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The bookkeeping after each cycle, whatever triggered it. */
#ifndef ENGINE_CYCLE_H
#define ENGINE_CYCLE_H

#include "job.h"
#include "uapi/histogram.h"

static __always_inline void count_cycle(struct job *job, u64 late_ns, u64 now_ns)
{
	struct hyplet_stats *stats = job->stats;
	u64 gap_ns = now_ns - job->last_ns;

	job->last_ns = now_ns;
	job->io.cycle++;
	if (unlikely((s64)gap_ns > (s64)stats->max_gap_ns))
		stats->max_gap_ns = gap_ns;
	if (unlikely(stats_add(stats, late_ns, now_ns)))
		job_check_lateness(job, late_ns, now_ns);
}

/* The cycle that was due at job->due began at job->start. Count it, and move along the grid. */
static __always_inline void count_deadline(struct job *job)
{
	u64 start = job->start;

	count_cycle(job, clock_span_ns(&job->clock, (start - job->due) & job->lateness_mask),
		    job->start_ns);
	job->deadline += job->period;
	if (unlikely(job_deadline(job) <= start))
		job_catch_up(job, start);
}

#endif
