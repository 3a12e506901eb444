// SPDX-License-Identifier: MIT
/* Prometheus's text format 0.0.4, and the coarse buckets that it shares with the terminal. */
#include <math.h>

#include "exports.h"
#include "util/text.h"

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

static void put_label(FILE *stream, const char *before, const json_t *report, const char *key)
{
	struct text value = text_plain(report_string(report, key));

	fprintf(stream, "%s=\"", before);
	for (const char *at = value.s; *at; at++)
		fprintf(stream, "%s%c", strchr("\\\"", *at) ? "\\" : "", *at);
	fputc('"', stream);
}

static void start_sample(FILE *stream, const char *metric, const char *suffix, const json_t *report)
{
	fprintf(stream, "offlet_%s%s", metric, suffix);
	put_label(stream, "{task", report, "name");
}

static void put_histogram(FILE *stream, const json_t *report)
{
	json_int_t counts[DECADE_STEPS + 1], total = 0;

	decade_counts(report, counts);
	for (int step = 0; step <= DECADE_STEPS; step++) {
		total += counts[step];
		start_sample(stream, "lateness_seconds", "_bucket", report);
		fprintf(stream, ",le=\"%s\"} %lld\n",
			step < DECADE_STEPS ? text_double(decade_step_ns(step) / 1e9).s : "+Inf",
			total);
	}
	start_sample(stream, "lateness_seconds", "_sum", report);
	fprintf(stream, "} %s\n", text_double(report_number(report, "lateness_ns.sum") / 1e9).s);
	start_sample(stream, "lateness_seconds", "_count", report);
	fprintf(stream, "} %lld\n", total);
}

static void put_info(FILE *stream, const json_t *report)
{
	start_sample(stream, "task_info", "", report);
	put_label(stream, ",runtime", report, "runtime");
	put_label(stream, ",board", report, "board");
	put_label(stream, ",kernel", report, "kernel");
	fprintf(stream, ",counter_hz=\"%lld\",emulated=\"%s\"} 1\n",
		report_integer(report, "counter_hz"),
		json_is_true(report_get(report, "emulated")) ? "true" : "false");
}

static void put_up(FILE *stream, const json_t *report)
{
	start_sample(stream, "task_running", "", report);
	fprintf(stream, "} %d\n", !strcmp(report_string(report, "state"), "running"));
}

static void put_max(FILE *stream, const json_t *report)
{
	start_sample(stream, "lateness_max_seconds", "", report);
	fprintf(stream, "} %s\n", text_double(report_number(report, "lateness_ns.max") / 1e9).s);
}

void export_prometheus(FILE *stream, const json_t *reports)
{
	static const struct {
		const char *name, *type, *help;
		void (*put)(FILE *stream,
			    const json_t *report); /* NULL for the counter of that name */
	} metrics[] = {
		{ "task_info", "gauge", "Where the task runs", put_info },
		{ "task_running", "gauge", "Whether the task is running", put_up },
		{ "cycles", "counter", "Deadlines served" },
		{ "missed", "counter", "Deadlines skipped" },
		{ "overruns", "counter", "Cycles that ended after the next deadline" },
		{ "runaways", "counter", "Calls cut off at their budget" },
		{ "faults", "counter", "Calls that faulted" },
		{ "lost", "counter", "Rows and prints that a full ring dropped" },
		{ "throttled", "counter", "Interrupts that came too soon" },
		{ "lateness_max_seconds", "gauge", "The latest start of any cycle", put_max },
		{ "lateness_seconds", "histogram", "From a deadline to its cycle's start",
		  put_histogram },
	};
	const json_t *report;
	size_t index;

	for (size_t i = 0; i < ARRAY_SIZE(metrics); i++) {
		const char *name = metrics[i].name, *suffix = metrics[i].put ? "" : "_total";

		fprintf(stream, "# HELP offlet_%s%s %s.\n# TYPE offlet_%s%s %s\n", name, suffix,
			metrics[i].help, name, suffix, metrics[i].type);
		json_array_foreach(reports, index, report) {
			if (metrics[i].put) {
				metrics[i].put(stream, report);
				continue;
			}
			start_sample(stream, name, suffix, report);
			fprintf(stream, "} %lld\n", report_integer(report, name));
		}
	}
}
