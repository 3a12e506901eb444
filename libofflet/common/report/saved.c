// SPDX-License-Identifier: MIT
/*
 * The check of a report that comes from a file. Jansson reads a value of the wrong type as 0, so a
 * count that another tool has rewritten as 5.0 or "5" would be shown as 0 with no warning.
 */
#include "common/util/text.h"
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

static int check_worst(const json_t *worst, const char *path)
{
	const json_t *cycle;
	size_t index;

	json_array_foreach(worst, index, cycle)
		if (!json_is_number(report_get(cycle, "lateness_ns")))
			return fail(
				-EINVAL,
				"in %s, cycle %zu of 'worst' needs a number as 'lateness_ns'; give the report as offletctl saved it",
				path, index + 1);
	return 0;
}

static int check_task(const json_t *report, const char *path)
{
	static const char *const other_integers[] = { "counter_hz",	 "lateness_ns.samples",
						      "lateness_ns.max", "record.cycles",
						      "record.missed",	 "record.lost",
						      "call_ns.samples", "call_ns.p99",
						      "call_ns.max" };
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
	err = check_worst(report_get(report, "worst"), path);
	if (err)
		return err;
	return check_buckets(histogram, path);
}

static int check_members(const json_t *members, const char *path)
{
	const json_t *member;
	size_t index;

	if (!json_array_size(members))
		return fail(
			-EINVAL,
			"in %s, a circuit's 'tasks' is not a list of its members; give the report as offletctl saved it",
			path);
	json_array_foreach(members, index, member) {
		struct text place;
		int err;

		snprintf(place.s, sizeof(place.s), "member %zu of the circuit in %s", index + 1,
			 path);
		if (!*report_string(member, "name") || report_is_circuit(member))
			return fail(
				-EINVAL,
				"%s is not one task with a name; give the report as offletctl saved it",
				place.s);
		err = check_task(member, place.s);
		if (err)
			return err;
	}
	return 0;
}

int report_check_saved(const json_t *report, const char *path)
{
	int err = check_task(report, path);

	if (err || !report_is_circuit(report))
		return err;
	return check_members(report_get(report, "tasks"), path);
}
