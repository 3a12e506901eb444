/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* All that `stats --reset` starts afresh: a job's lateness, its call times and its worst cycles. */
#ifndef ENGINE_JOB_STATS_H
#define ENGINE_JOB_STATS_H

#include "uapi/histogram.h"

/* That is 76 us on a Pi 4 or 5, and 4 us with a counter of 1 GHz. */
#define BRIEF_CALL_TICKS 4096

/*
 * In ticks. A *brief* call has a bucket for its exact length, which also gives the sum and the
 * least of such calls. So most calls are counted by one addition.
 */
struct call_times {
	u64 brief[BRIEF_CALL_TICKS];
	u64 long_buckets[HYPLET_BUCKETS];
	u64 sum_of_long;
	u64 least_of_long; /* 0 until there is one */
	u64 most;
	u64 most_at_ns;
};

/* That is 19 us on a Pi 4 or 5. */
#define BRIEF_LATENESS_TICKS 1024

struct job_stats {
	/* Most cycles are counted only here, by their ticks. A report adds them to `lateness`. */
	u64 brief_lateness[BRIEF_LATENESS_TICKS];
	struct hyplet_stats lateness;
	struct call_times calls;
	struct hyplet_worst_cycles worst; /* in no order */
	u64 next_to_go; /* the index of the least late of those, once there are ten */
	u64 worst_changes; /* odd while one is being written */
};

struct job;

/* Give the job clear statistics, before it starts or between two of its cycles. */
void job_use_stats(struct job *job, struct job_stats *stats);

/* These two run on the job's core, for its latest call and its latest cycle. */
void job_count_notable_call(struct job *job);
void job_count_notable_lateness(struct job *job);

static inline void job_stats_clear(struct job_stats *stats)
{
	memset(stats, 0, sizeof(*stats));
	stats_clear(&stats->lateness);
}

#endif
