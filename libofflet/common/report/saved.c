// SPDX-License-Identifier: MIT
/*
 * The check of a report that comes from a file. Jansson reads a value of the wrong type as 0, so a
 * count that another tool has rewritten as 5.0 or "5" would be shown as 0 with no warning.
 */
#include "counters.h"
#include "report.h"

/* A key may be absent, since an earlier release's report lacks the later counters. */
static int check_integer(const json_t *report, const char *key, const char *path)
{
	const json_t *value = report_get(report, key);

	if (!value || json_is_integer(value))
		return 0;
	return fail(
		-EINVAL,
		"in %s, '%s' is not written as an integer; give the report as offletctl saved it",
		path, key);
}

static int check_buckets(const json_t *histogram, const char *path)
{
	const json_t *bucket;
	size_t index;

	json_array_foreach(histogram, index, bucket)
		if (!json_is_number(report_get(bucket, "to_ns")) ||
		    !json_is_integer(report_get(bucket, "count")))
			return fail(
				-EINVAL,
				"in %s, bucket %zu of 'lateness_ns.histogram' needs a number as 'to_ns' and an integer as 'count'; give the report as offletctl saved it",
				path, index + 1);
	return 0;
}

int report_check_saved(const json_t *report, const char *path)
{
	static const char *const other_integers[] = { "counter_hz", "lateness_ns.samples",
						      "lateness_ns.max" };
	const json_t *histogram = report_get(report, "lateness_ns.histogram");
	int err;

	if (!json_is_array(histogram))
		return fail(
			-EINVAL,
			"%s is not one of offletctl's reports; save one with `offletctl run --json`",
			path);
	for (size_t i = 0; i < report_counter_count; i++) {
		err = check_integer(report, report_counters[i].name, path);
		if (err)
			return err;
	}
	for (size_t i = 0; i < ARRAY_SIZE(other_integers); i++) {
		err = check_integer(report, other_integers[i], path);
		if (err)
			return err;
	}
	return check_buckets(histogram, path);
}
