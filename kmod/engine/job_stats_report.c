// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The sums and the sorting that a job's core has no time for. */
#include "job_stats_report.h"

#include "uapi/clock.h"

#define MOST_TRIES 100

/* The greatest length in the bucket that holds the call of this @rank, from 1 */
static u64 ticks_at_rank(const struct call_times *calls, u64 rank)
{
	u64 seen = 0;

	for (u64 ticks = 0; ticks < BRIEF_CALL_TICKS; ticks++) {
		seen += READ_ONCE(calls->brief[ticks]);
		if (seen >= rank)
			return ticks;
	}
	for (unsigned int bucket = 0; bucket < HYPLET_BUCKETS; bucket++) {
		seen += READ_ONCE(calls->long_buckets[bucket]);
		if (seen >= rank)
			return stats_bucket_floor(bucket + 1) - 1;
	}
	return STATS_RANGE;
}

static void report_calls(const struct call_times *calls, const struct hyplet_clock *clock,
			 struct hyplet_call_times *times)
{
	u64 count = 0, sum = READ_ONCE(calls->sum_of_long), least = READ_ONCE(calls->least_of_long);
	u64 most, p99;

	for (unsigned int bucket = 0; bucket < HYPLET_BUCKETS; bucket++)
		count += READ_ONCE(calls->long_buckets[bucket]);
	/* From the longest down, so that the last to be found is the least. */
	for (u64 ticks = BRIEF_CALL_TICKS; ticks--;) {
		u64 of_this_length = READ_ONCE(calls->brief[ticks]);

		count += of_this_length;
		sum += of_this_length * ticks;
		if (of_this_length)
			least = ticks;
	}
	p99 = ticks_at_rank(calls, count - count / 100);
	most = READ_ONCE(calls->most);
	*times = (struct hyplet_call_times){
		.count = count,
		.sum_ns = clock_span_ns(clock, sum),
		.min_ns = clock_span_ns(clock, least),
		.p99_ns = clock_span_ns(clock, p99 < most ? p99 : most),
		.max_ns = clock_span_ns(clock, most),
		.max_at_ns = READ_ONCE(calls->most_at_ns),
	};
}

static bool is_worse(const struct hyplet_late_cycle *one, const struct hyplet_late_cycle *other)
{
	if (one->lateness_ns != other->lateness_ns)
		return one->lateness_ns > other->lateness_ns;
	return one->time_ns < other->time_ns;
}

/* Returns whether none of them changed meanwhile. */
static bool copy_worst(const struct job_stats *stats, struct hyplet_worst_cycles *worst)
{
	/* Pairs with the release in enter_among_worst(). */
	u64 changes = smp_load_acquire(&stats->worst_changes);

	*worst = stats->worst;
	/* Pairs with the barrier in enter_among_worst(). */
	smp_rmb();
	return changes % 2 == 0 && READ_ONCE(stats->worst_changes) == changes;
}

static void report_worst(const struct job_stats *stats, struct hyplet_worst_cycles *worst)
{
	/* A core may have stopped in the middle of a change, so this can't wait for ever. */
	for (unsigned int tries = 0; tries < MOST_TRIES; tries++)
		if (copy_worst(stats, worst))
			break;
	/* The daemon reads a partition's statistics, which it can't vouch for. */
	if (worst->count > HYPLET_WORST_CYCLES)
		worst->count = HYPLET_WORST_CYCLES;
	for (u64 sorted = 0; sorted < worst->count; sorted++) {
		struct hyplet_late_cycle cycle = worst->at[sorted];
		u64 i = sorted;

		cycle.behind[sizeof(cycle.behind) - 1] = '\0';
		for (; i && is_worse(&cycle, &worst->at[i - 1]); i--)
			worst->at[i] = worst->at[i - 1];
		worst->at[i] = cycle;
	}
}

void job_stats_report(const struct job_stats *stats, const struct hyplet_clock *clock,
		      struct hyplet_status *status)
{
	status->lateness = stats->lateness;
	for (u64 ticks = 0; ticks < BRIEF_LATENESS_TICKS; ticks++)
		stats_count(&status->lateness, clock_span_ns(clock, ticks),
			    READ_ONCE(stats->brief_lateness[ticks]));
	report_worst(stats, &status->worst);
	report_calls(&stats->calls, clock, &status->calls);
}
