/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Lateness, in constant memory: exact below 256 ns and within 0.8% above. */
#ifndef UAPI_HISTOGRAM_H
#define UAPI_HISTOGRAM_H

#include "include/freestanding.h"
#include "abi.h"

static __always_inline unsigned int stats_bucket(u64 ns)
{
	unsigned int shift =
		63 - HYPLET_BUCKET_BITS - __builtin_clzll(ns | 1 << HYPLET_BUCKET_BITS);
	unsigned int bucket = (shift << HYPLET_BUCKET_BITS) + (unsigned int)(ns >> shift);

	return bucket < HYPLET_BUCKETS ? bucket : HYPLET_BUCKETS - 1;
}

/* The least value that falls in a bucket. */
static inline u64 stats_bucket_floor(unsigned int bucket)
{
	unsigned int shift = bucket >> HYPLET_BUCKET_BITS;

	shift -= shift > 0;
	return (u64)(bucket - (shift << HYPLET_BUCKET_BITS)) << shift;
}

static inline void stats_clear(struct hyplet_stats *stats)
{
	memset(stats, 0, sizeof(*stats));
	stats->min_ns = ~0ULL;
}

/* Returns whether this is a new maximum. */
static __always_inline bool stats_add(struct hyplet_stats *stats, u64 ns, u64 at_ns)
{
	u128 squares = ((u128)stats->squares_high << 64 | stats->squares_low) + (u128)ns * ns;

	stats->count++;
	stats->sum_ns += ns;
	stats->squares_low = (u64)squares;
	stats->squares_high = (u64)(squares >> 64);
	stats->buckets[stats_bucket(ns)]++;
	if (unlikely(ns < stats->min_ns)) {
		if (stats->count == 1)
			stats->max_at_ns = at_ns;
		stats->min_ns = ns;
	}
	if (likely(ns <= stats->max_ns))
		return false;
	stats->max_ns = ns;
	stats->max_at_ns = at_ns;
	return true;
}

#endif
