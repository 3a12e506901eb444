// SPDX-License-Identifier: MIT
/*
 * Reports in cyclictest's two formats, with a task in place of each of its threads. Times are in
 * microseconds, as the programs that read these formats assume, or else in nanoseconds.
 */
#include <math.h>

#include "exports.h"
#include "terminal.h"

#define DEFAULT_BUCKETS 1000

static double in_units(const json_t *report, const char *path, struct cyclictest_scale scale)
{
	return report_number(report, path) / (scale.is_in_ns ? 1 : 1000);
}

static json_int_t in_whole_units(const json_t *report, const char *path,
				 struct cyclictest_scale scale)
{
	return (json_int_t)in_units(report, path, scale);
}

/* Few runs fit in 1000 ns, so that histogram grows to hold the worst cycle and an empty bucket. */
static unsigned int default_buckets(const json_t *reports, struct cyclictest_scale scale)
{
	double buckets = DEFAULT_BUCKETS;
	const json_t *report;
	size_t index;

	if (scale.is_in_ns)
		json_array_foreach(reports, index, report)
			buckets = fmax(buckets, report_number(report, "lateness_ns.max") + 2);
	return (unsigned int)fmin(buckets, CYCLICTEST_MOST_BUCKETS);
}

/* Maps each of the scale's buckets that has samples to its count. *@overflows counts the rest. */
static json_t *histogram_of(const json_t *report, struct cyclictest_scale scale,
			    json_int_t *overflows)
{
	json_t *histogram = json_object();
	const json_t *bucket;
	size_t index;

	*overflows = 0;
	json_array_foreach(report_get(report, "lateness_ns.histogram"), index, bucket) {
		json_int_t place = in_whole_units(bucket, "to_ns", scale);
		json_int_t count = report_integer(bucket, "count");
		char key[24];

		snprintf(key, sizeof(key), "%lld", place);
		if (place >= scale.buckets)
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

static json_t *thread_of(const json_t *report, struct cyclictest_scale scale)
{
	const json_t *cpu = report_get(report, "cpu");
	json_int_t overflows;

	return json_pack("{so sI sI sI sf sI si}", "histogram",
			 histogram_of(report, scale, &overflows), "cycles",
			 report_integer(report, "lateness_ns.samples"), "min",
			 in_whole_units(report, "lateness_ns.min", scale), "max",
			 in_whole_units(report, "lateness_ns.max", scale), "avg",
			 round(in_units(report, "lateness_ns.mean", scale) * 100) / 100, "cpu",
			 json_is_integer(cpu) ? json_integer_value(cpu) : -1, "node", -1);
}

void export_cyclictest_json(FILE *stream, const json_t *reports, struct cyclictest_scale scale)
{
	const json_t *first = json_array_get(reports, 0), *report;
	auto_json json_t *whole = NULL;
	json_t *threads = json_object();
	bool failed = false;
	size_t index;

	if (!scale.buckets)
		scale.buckets = default_buckets(reports, scale);
	json_array_foreach(reports, index, report) {
		char key[24];

		snprintf(key, sizeof(key), "%zu", index);
		failed |= !strcmp(report_string(report, "state"), "failed");
		json_object_set_new(threads, key, thread_of(report, scale));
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
		(int)json_array_size(reports), "resolution_in_ns", scale.is_in_ns, "thread",
		threads);
	show_json(stream, whole, SHOW_INDENTED);
}

static void put_footer(FILE *stream, const char *title, const json_t *reports, const char *path,
		       struct cyclictest_scale scale)
{
	fprintf(stream, "# %s Latencies:", title);
	for (size_t i = 0; i < json_array_size(reports); i++)
		fprintf(stream, " %05lld", in_whole_units(json_array_get(reports, i), path, scale));
	fputc('\n', stream);
}

/* An empty bucket has its line too. gnuplot's steps need those beside a full one to draw it. */
static void put_row(FILE *stream, const json_t *histograms, unsigned int place)
{
	const json_t *histogram;
	char key[24];
	size_t index;

	snprintf(key, sizeof(key), "%u", place);
	fprintf(stream, "%06u", place);
	json_array_foreach(histograms, index, histogram)
		fprintf(stream, "%c%06lld", index ? '\t' : ' ',
			json_integer_value(json_object_get(histogram, key)));
	fputc('\n', stream);
}

void export_cyclictest_histogram(FILE *stream, const json_t *reports, struct cyclictest_scale scale)
{
	auto_json json_t *histograms = json_array(), *overflows = json_array();
	const json_t *item;
	json_int_t count;
	size_t index;

	if (!scale.buckets)
		scale.buckets = default_buckets(reports, scale);
	json_array_foreach(reports, index, item) {
		fprintf(stream, "# %s, runtime %s: %s\n", text_plain(report_string(item, "name")).s,
			text_plain(report_string(item, "runtime")).s, origin_text(item).s);
		json_array_append_new(histograms, histogram_of(item, scale, &count));
		json_array_append_new(overflows, json_integer(count));
	}
	fputs("# Histogram\n", stream);
	for (unsigned int place = 0; place < scale.buckets; place++)
		put_row(stream, histograms, place);
	put_footer(stream, "Min", reports, "lateness_ns.min", scale);
	put_footer(stream, "Avg", reports, "lateness_ns.mean", scale);
	put_footer(stream, "Max", reports, "lateness_ns.max", scale);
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
