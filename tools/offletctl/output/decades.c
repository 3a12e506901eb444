// SPDX-License-Identifier: MIT
/* Gathers a report's fine buckets into three for each power of ten. */
#include "decades.h"

#include <math.h>

double decade_step_ns(int step)
{
	static const double firsts[] = { 10, 20, 50 };
	int decade = step / 3;

	return firsts[step % 3] * pow(10, decade);
}

void decade_counts(const json_t *report, json_int_t counts[DECADE_STEPS + 1])
{
	const json_t *bucket;
	size_t index;

	memset(counts, 0, (DECADE_STEPS + 1) * sizeof(*counts));
	json_array_foreach(report_get(report, "lateness_ns.histogram"), index, bucket) {
		int step = 0;

		while (step < DECADE_STEPS && report_number(bucket, "to_ns") > decade_step_ns(step))
			step++;
		counts[step] += report_integer(bucket, "count");
	}
}
