// SPDX-License-Identifier: MIT
/*
 * Reports in cyclictest's two formats, with a task in place of each of its threads. Times are in
 * microseconds, as the programs that read these formats assume.
 */
#include <math.h>

#include "exports.h"
#include "terminal.h"

static json_int_t microseconds(const json_t *report, const char *path)
{
	return (json_int_t)(report_number(report, path) / 1000);
}

/* Maps each whole microsecond under @buckets to its count. *@overflows counts the rest. */
static json_t *histogram_of(const json_t *report, unsigned int buckets, json_int_t *overflows)
{
	json_t *histogram = json_object();
	const json_t *bucket;
	size_t index;

	*overflows = 0;
	json_array_foreach(report_get(report, "lateness_ns.histogram"), index, bucket) {
		json_int_t us = microseconds(bucket, "to_ns"),
			   count = report_integer(bucket, "count");
		char key[24];

		snprintf(key, sizeof(key), "%lld", us);
		if (us >= buckets)
			*overflows += count;
		else
			json_object_set_new(histogram, key,
					    json_integer(count + report_integer(histogram, key)));
	}
	return histogram;
}

static time_t start_time(const json_t *report)
{
	struct tm parts = {};

	if (!strptime(report_string(report, "started"), "%FT%TZ", &parts))
		return 0;
	return timegm(&parts);
}

static time_t end_time(const json_t *report)
{
	return start_time(report) + (time_t)(report_number(report, "elapsed_ns") / 1e9);
}

static json_t *local_time(time_t seconds)
{
	struct tm parts;
	char text[64] = "";

	if (localtime_r(&seconds, &parts))
		strftime(text, sizeof(text), "%a, %d %b %Y %T %z", &parts);
	return json_string(text);
}

static json_t *thread_of(const json_t *report, unsigned int buckets)
{
	const json_t *cpu = report_get(report, "cpu");
	json_int_t overflows;

	return json_pack("{so sI sI sI sf sI si}", "histogram",
			 histogram_of(report, buckets, &overflows), "cycles",
			 report_integer(report, "lateness_ns.samples"), "min",
			 microseconds(report, "lateness_ns.min"), "max",
			 microseconds(report, "lateness_ns.max"), "avg",
			 round(report_number(report, "lateness_ns.mean") / 10) / 100, "cpu",
			 json_is_integer(cpu) ? json_integer_value(cpu) : -1, "node", -1);
}

void export_cyclictest_json(FILE *stream, const json_t *reports, unsigned int buckets)
{
	const json_t *first = json_array_get(reports, 0), *report;
	auto_json json_t *whole = NULL;
	json_t *threads = json_object();
	bool failed = false;
	size_t index;

	json_array_foreach(reports, index, report) {
		char key[24];

		snprintf(key, sizeof(key), "%zu", index);
		failed |= !strcmp(report_string(report, "state"), "failed");
		json_object_set_new(threads, key, thread_of(report, buckets));
	}
	/* The colons at the end of two keys are in cyclictest's own output. */
	whole = json_pack(
		"{si so ss so so si s{ss ss ss ss ss si} si si so}", "file_version", 1, "cmdline:",
		json_sprintf("offletctl stats %s (runtime %s)", report_string(first, "name"),
			     report_string(first, "runtime")),
		"rt_test_version:", "2.10", "start_time", local_time(start_time(first)), "end_time",
		local_time(end_time(first)), "return_code", failed, "sysinfo", "sysname", "Linux",
		"nodename", report_string(first, "board"), "release",
		report_string(first, "kernel"), "version", origin_text(first).s, "machine",
		report_string(first, "machine"), "realtime",
		json_is_true(report_get(first, "realtime")), "num_threads",
		(int)json_array_size(reports), "resolution_in_ns", 0, "thread", threads);
	show_json(stream, whole, SHOW_INDENTED);
}

static void put_footer(FILE *stream, const char *title, const json_t *reports, const char *path)
{
	fprintf(stream, "# %s Latencies:", title);
	for (size_t i = 0; i < json_array_size(reports); i++)
		fprintf(stream, " %05lld", microseconds(json_array_get(reports, i), path));
	fputc('\n', stream);
}

static void put_row(FILE *stream, const json_t *histograms, unsigned int us)
{
	const json_t *histogram;
	bool any = false;
	char key[24];
	size_t index;

	snprintf(key, sizeof(key), "%u", us);
	json_array_foreach(histograms, index, histogram)
		any |= report_integer(histogram, key) != 0;
	if (!any)
		return;
	fprintf(stream, "%06u", us);
	json_array_foreach(histograms, index, histogram)
		fprintf(stream, "%c%06lld", index ? '\t' : ' ', report_integer(histogram, key));
	fputc('\n', stream);
}

void export_cyclictest_histogram(FILE *stream, const json_t *reports, unsigned int buckets)
{
	auto_json json_t *histograms = json_array(), *overflows = json_array();
	const json_t *item;
	json_int_t count;
	size_t index;

	json_array_foreach(reports, index, item) {
		fprintf(stream, "# %s, runtime %s: %s\n", text_plain(report_string(item, "name")).s,
			text_plain(report_string(item, "runtime")).s, origin_text(item).s);
		json_array_append_new(histograms, histogram_of(item, buckets, &count));
		json_array_append_new(overflows, json_integer(count));
	}
	fputs("# Histogram\n", stream);
	for (unsigned int us = 0; us < buckets; us++)
		put_row(stream, histograms, us);
	put_footer(stream, "Min", reports, "lateness_ns.min");
	put_footer(stream, "Avg", reports, "lateness_ns.mean");
	put_footer(stream, "Max", reports, "lateness_ns.max");
	fputs("# Histogram Overflows:", stream);
	json_array_foreach(overflows, index, item)
		fprintf(stream, " %05lld", json_integer_value(item));
	/* A report doesn't say which cycles overflowed, so all of them count as "others". */
	fputs("\n# Histogram Overflow at cycle number:\n", stream);
	json_array_foreach(overflows, index, item) {
		fprintf(stream, "# Thread %zu:", index);
		if (json_integer_value(item))
			fprintf(stream, " # %05lld others", json_integer_value(item));
		fputc('\n', stream);
	}
	fputc('\n', stream);
}
