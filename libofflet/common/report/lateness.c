// SPDX-License-Identifier: MIT
/* From the engine's sums and buckets to the figures that people quote. */
#include <math.h>
#include <sys/param.h>

#include "uapi/histogram.h"
#include "report.h"

/* The most that a sample in @bucket can be: the bucket's top, or the maximum if that is in it. */
static u64 bucket_ceiling(const struct hyplet_stats *stats, unsigned int bucket)
{
	u64 top;

	if (bucket + 1 >= HYPLET_BUCKETS)
		return stats->max_ns;
	top = stats_bucket_floor(bucket + 1) - 1;

	/* While a task runs, a bucket can have a sample that the maximum doesn't show yet. */
	if (stats->max_ns < stats_bucket_floor(bucket))
		return top;
	return MIN(stats->max_ns, top);
}

/* Finds the sample by nearest rank, and gives its bucket's ceiling so as never to understate. */
static json_int_t percentile(const struct hyplet_stats *stats, u64 total, u64 per_mille)
{
	u64 rank = (u64)(((u128)total * per_mille + 999) / 1000), seen = 0;

	for (unsigned int i = 0; total && i < HYPLET_BUCKETS; i++) {
		seen += stats->buckets[i];
		if (seen >= rank)
			return (json_int_t)MIN(bucket_ceiling(stats, i), stats->max_ns);
	}
	return 0;
}

json_t *report_lateness(const struct hyplet_stats *stats)
{
	long double count = MAX(stats->count, 1), mean = stats->sum_ns / count;
	long double squares = (u128)stats->squares_high << 64 | stats->squares_low;
	double variance = (double)(squares / count - mean * mean);
	json_t *histogram = json_array();
	u64 total = 0;

	for (unsigned int i = 0; i < HYPLET_BUCKETS; i++) {
		if (!stats->buckets[i])
			continue;
		total += stats->buckets[i];
		json_array_append_new(histogram,
				      json_pack("{sI sI sI}", "from_ns",
						(json_int_t)stats_bucket_floor(i), "to_ns",
						(json_int_t)bucket_ceiling(stats, i), "count",
						(json_int_t)stats->buckets[i]));
	}
	return json_pack("{sI sI sf sf sI sI sI sI sI sI so}", "samples", (json_int_t)total, "min",
			 (json_int_t)(stats->count ? stats->min_ns : 0), "mean", (double)mean,
			 "stddev", variance > 0 ? sqrt(variance) : 0.0, "p50",
			 percentile(stats, total, 500), "p99", percentile(stats, total, 990),
			 "p999", percentile(stats, total, 999), "max", (json_int_t)stats->max_ns,
			 "max_at_ns", (json_int_t)stats->max_at_ns, "sum",
			 (json_int_t)stats->sum_ns, "histogram", histogram);
}

/* Undoes report_lateness(), and adds the result to @stats. */
static void add_lateness(struct hyplet_stats *stats, const json_t *lateness)
{
	u64 count = report_integer(lateness, "samples"), max_ns = report_integer(lateness, "max");
	long double mean = report_number(lateness, "mean");
	long double stddev = report_number(lateness, "stddev");
	u128 squares = (u128)stats->squares_high << 64 | stats->squares_low;
	const json_t *bucket;
	size_t index;

	if (!count)
		return;
	if (!stats->count || max_ns > stats->max_ns) {
		stats->max_ns = max_ns;
		stats->max_at_ns = report_integer(lateness, "max_at_ns");
	}
	stats->min_ns = MIN(stats->min_ns, (u64)report_integer(lateness, "min"));
	stats->count += count;
	stats->sum_ns += report_integer(lateness, "sum");

	/* The limit keeps the conversion defined, whatever a thread task's process has claimed. */
	squares += (u128)fminl(roundl((stddev * stddev + mean * mean) * count), 0x1p127L);
	stats->squares_low = (u64)squares;
	stats->squares_high = (u64)(squares >> 64);
	json_array_foreach(report_get(lateness, "histogram"), index, bucket)
		stats->buckets[stats_bucket(report_integer(bucket, "from_ns"))] +=
			report_integer(bucket, "count");
}

json_t *report_joint_lateness(const json_t *reports)
{
	struct hyplet_stats stats;
	const json_t *report;
	size_t index;

	stats_clear(&stats);
	json_array_foreach(reports, index, report)
		add_lateness(&stats, report_get(report, "lateness_ns"));
	return report_lateness(&stats);
}
