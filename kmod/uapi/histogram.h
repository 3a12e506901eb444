/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Lateness, in constant memory: exact below 256 ns and within 0.8% above. */
#ifndef UAPI_HISTOGRAM_H
#define UAPI_HISTOGRAM_H

#include "include/freestanding.h"
#include "abi.h"

/* Greater values share the last bucket. */
#define STATS_RANGE (1ULL << ((HYPLET_BUCKETS >> HYPLET_BUCKET_BITS) + HYPLET_BUCKET_BITS - 1))

static __always_inline unsigned int stats_bucket(u64 ns)
{
	unsigned int shift =
		63 - HYPLET_BUCKET_BITS - __builtin_clzll(ns | 1 << HYPLET_BUCKET_BITS);

	if (ns >= STATS_RANGE)
		return HYPLET_BUCKETS - 1;
	return (shift << HYPLET_BUCKET_BITS) + (unsigned int)(ns >> shift);
}

/* The least value that falls in a bucket. */
static inline u64 stats_bucket_floor(unsigned int bucket)
{
	unsigned int shift = bucket >> HYPLET_BUCKET_BITS;

	shift -= shift > 0;
	return (u64)(bucket - (shift << HYPLET_BUCKET_BITS)) << shift;
}

/* For statistics that are all zeros */
static inline void stats_mark_empty(struct hyplet_stats *stats)
{
	stats->min_ns = ~0ULL;
}

static inline void stats_clear(struct hyplet_stats *stats)
{
	memset(stats, 0, sizeof(*stats));
	stats_mark_empty(stats);
}

/* All of stats_add() but the maximum, for a value that has come so many @times */
static inline void stats_count(struct hyplet_stats *stats, u64 ns, u64 times)
{
	u128 squares = (u128)stats->squares_high << 64 | stats->squares_low;

	if (!times)
		return;
	squares += (u128)ns * ns * times;
	stats->count += times;
	stats->sum_ns += ns * times;
	stats->squares_low = (u64)squares;
	stats->squares_high = (u64)(squares >> 64);
	stats->buckets[stats_bucket(ns)] += times;
	if (ns < stats->min_ns)
		stats->min_ns = ns;
}

/* Returns whether this is a new maximum, as the first value always is. */
static inline bool stats_add(struct hyplet_stats *stats, u64 ns, u64 at_ns)
{
	stats_count(stats, ns, 1);
	if (ns <= stats->max_ns && stats->count > 1)
		return false;
	stats->max_ns = ns;
	stats->max_at_ns = at_ns;
	return true;
}

#endif
