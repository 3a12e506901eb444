// SPDX-License-Identifier: MIT
/* Reports in Prometheus's text format, version 0.0.4. */
#include "common/report/counters.h"
#include "common/util/text.h"
#include "decades.h"
#include "exports.h"

void prometheus_put_label(FILE *stream, const char *before, const char *text)
{
	struct text value = text_plain(text);

	fprintf(stream, "%s=\"", before);
	for (const char *at = value.s; *at; at++)
		fprintf(stream, "%s%c", strchr("\\\"", *at) ? "\\" : "", *at);
	fputc('"', stream);
}

static void put_label(FILE *stream, const char *before, const json_t *report, const char *key)
{
	prometheus_put_label(stream, before, report_string(report, key));
}

/* Prometheus refuses two series with the same labels, so reports that share a name are numbered. */
struct series {
	const json_t *report;
	size_t number; /* from 1; 0 if no other report has its name */
};

static struct series series_of(const json_t *reports, size_t index)
{
	struct series series = { .report = json_array_get(reports, index) };
	struct text name = text_plain(report_string(series.report, "name"));
	size_t same_names = 0;

	for (size_t i = 0; i < json_array_size(reports); i++) {
		const char *other = report_string(json_array_get(reports, i), "name");

		same_names += !strcmp(name.s, text_plain(other).s);
		if (i == index)
			series.number = same_names;
	}
	if (same_names == 1)
		series.number = 0;
	return series;
}

/* Leaves the braces open, so that the caller can add labels before it closes them. */
static void start_sample(FILE *stream, const char *metric, const char *suffix,
			 const struct series *series)
{
	fprintf(stream, "offlet_%s%s", metric, suffix);
	put_label(stream, "{task", series->report, "name");
	if (series->number)
		fprintf(stream, ",report=\"%zu\"", series->number);
}

static void put_histogram(FILE *stream, const struct series *series)
{
	json_int_t counts[DECADE_STEPS + 1], total = 0;

	decade_counts(series->report, counts);
	for (int step = 0; step <= DECADE_STEPS; step++) {
		struct text bound = { "+Inf" };

		if (step < DECADE_STEPS)
			bound = text_double(decade_step_ns(step) / 1e9);
		total += counts[step];
		start_sample(stream, "lateness_seconds", "_bucket", series);
		fprintf(stream, ",le=\"%s\"} %lld\n", bound.s, total);
	}
	start_sample(stream, "lateness_seconds", "_sum", series);
	fprintf(stream, "} %s\n",
		text_double(report_number(series->report, "lateness_ns.sum") / 1e9).s);
	start_sample(stream, "lateness_seconds", "_count", series);
	fprintf(stream, "} %lld\n", total);
}

static void put_info(FILE *stream, const struct series *series)
{
	start_sample(stream, "task_info", "", series);
	put_label(stream, ",runtime", series->report, "runtime");
	put_label(stream, ",board", series->report, "board");
	put_label(stream, ",kernel", series->report, "kernel");
	fprintf(stream, ",counter_hz=\"%lld\",emulated=\"%s\"} 1\n",
		report_integer(series->report, "counter_hz"),
		json_is_true(report_get(series->report, "emulated")) ? "true" : "false");
}

static void put_flag(FILE *stream, const char *metric, const struct series *series, bool is_set)
{
	start_sample(stream, metric, "", series);
	fprintf(stream, "} %d\n", is_set);
}

static bool is_running(const json_t *report)
{
	return !strcmp(report_string(report, "state"), "running");
}

static void put_running(FILE *stream, const struct series *series)
{
	put_flag(stream, "task_running", series, is_running(series->report));
}

static void put_seconds(FILE *stream, const char *metric, const struct series *series,
			const char *path)
{
	start_sample(stream, metric, "", series);
	fprintf(stream, "} %s\n", text_double(report_number(series->report, path) / 1e9).s);
}

static void put_max(FILE *stream, const struct series *series)
{
	put_seconds(stream, "lateness_max_seconds", series, "lateness_ns.max");
}

void put_heading(FILE *stream, const char *metric, const char *type, const char *help)
{
	fprintf(stream, "# HELP offlet_%s %s.\n# TYPE offlet_%s %s\n", metric, help, metric, type);
}

static void put_samples(FILE *stream, const json_t *reports,
			void (*put)(FILE *stream, const struct series *series))
{
	for (size_t index = 0; index < json_array_size(reports); index++) {
		struct series series = series_of(reports, index);

		put(stream, &series);
	}
}

static void put_counter(FILE *stream, const json_t *reports, const struct counter *counter)
{
	bool is_time = counter->unit == COUNTER_NANOSECONDS;

	if (!counter->metric)
		return;
	put_heading(stream, counter->metric, is_time ? "gauge" : "counter", counter->help);
	for (size_t index = 0; index < json_array_size(reports); index++) {
		struct series series = series_of(reports, index);

		/* An older report lacks some counters, which is not to say that they were 0. */
		if (!report_get(series.report, counter->name))
			continue;
		if (is_time) {
			put_seconds(stream, counter->metric, &series, counter->name);
		} else {
			start_sample(stream, counter->metric, "", &series);
			fprintf(stream, "} %lld\n", report_integer(series.report, counter->name));
		}
	}
}

static void put_tasks(FILE *stream, const json_t *reports, const json_t *unreported)
{
	put_heading(stream, "task_info", "gauge", "Where the task runs");
	put_samples(stream, reports, put_info);
	put_heading(stream, "task_running", "gauge", "Whether the task is running");
	put_samples(stream, reports, put_running);
	put_samples(stream, unreported, put_running);

	/* The main counters come first. They are those with a column in `offletctl status`. */
	for (size_t i = 0; i < report_counter_count; i++)
		if (report_counters[i].heading)
			put_counter(stream, reports, &report_counters[i]);
	for (size_t i = 0; i < report_counter_count; i++)
		if (!report_counters[i].heading)
			put_counter(stream, reports, &report_counters[i]);

	put_heading(stream, "lateness_max_seconds", "gauge", "The latest start of any cycle");
	put_samples(stream, reports, put_max);
	put_heading(stream, "lateness_seconds", "histogram",
		    "From a deadline to its cycle's start");
	put_samples(stream, reports, put_histogram);
}

static bool has_timed_calls(const json_t *report)
{
	return report_integer(report, "call_ns.samples") && !report_is_simulated(report);
}

static void put_call_summary(FILE *stream, const struct series *series)
{
	if (!has_timed_calls(series->report))
		return;
	start_sample(stream, "call_seconds", "", series);
	fprintf(stream, ",quantile=\"0.99\"} %s\n",
		text_double(report_number(series->report, "call_ns.p99") / 1e9).s);
	put_seconds(stream, "call_seconds_sum", series, "call_ns.sum");
	start_sample(stream, "call_seconds", "_count", series);
	fprintf(stream, "} %lld\n", report_integer(series->report, "call_ns.samples"));
}

static void put_call_min(FILE *stream, const struct series *series)
{
	if (has_timed_calls(series->report))
		put_seconds(stream, "call_min_seconds", series, "call_ns.min");
}

static void put_call_max(FILE *stream, const struct series *series)
{
	if (has_timed_calls(series->report))
		put_seconds(stream, "call_max_seconds", series, "call_ns.max");
}

static void put_budget(FILE *stream, const struct series *series)
{
	if (json_is_number(report_get(series->report, "budget_ns")))
		put_seconds(stream, "call_budget_seconds", series, "budget_ns");
}

/* A series for each cause, and not for each cycle, so that a cycle's new rank starts no new one */
static void put_worst(FILE *stream, const struct series *series)
{
	const json_t *worst = report_get(series->report, "worst"), *cycle;
	size_t place;

	json_array_foreach(worst, place, cycle) {
		if (!report_count_alike(worst, place) || report_is_simulated(series->report))
			continue;
		start_sample(stream, "worst_lateness_seconds", "", series);
		put_label(stream, ",cause", cycle, "cause");
		put_label(stream, ",behind", cycle, "behind");
		fprintf(stream, "} %s\n", text_double(report_number(cycle, "lateness_ns") / 1e9).s);
	}
}

static void put_calls_and_worst(FILE *stream, const json_t *reports)
{
	put_heading(stream, "call_seconds", "summary", "How long the hyplet's calls took");
	put_samples(stream, reports, put_call_summary);
	put_heading(stream, "call_min_seconds", "gauge", "The hyplet's shortest call");
	put_samples(stream, reports, put_call_min);
	put_heading(stream, "call_max_seconds", "gauge", "The hyplet's longest call");
	put_samples(stream, reports, put_call_max);
	put_heading(stream, "call_budget_seconds", "gauge", "The budget of each call");
	put_samples(stream, reports, put_budget);
	put_heading(stream, "worst_lateness_seconds", "gauge",
		    "The greatest lateness of each cause among the ten worst cycles");
	put_samples(stream, reports, put_worst);
}

static void put_circuit_running(FILE *stream, const struct series *series)
{
	put_flag(stream, "circuit_running", series, is_running(series->report));
}

static void put_held_safe(FILE *stream, const struct series *series)
{
	put_flag(stream, "task_held_safe", series,
		 json_is_true(report_get(series->report, "held_safe")));
}

static void put_record_gaps(FILE *stream, const struct series *series)
{
	const json_t *record = report_get(series->report, "record");

	if (!json_is_object(record))
		return;
	start_sample(stream, "record_gaps_total", "", series);
	fprintf(stream, "} %lld\n",
		report_integer(record, "missed") + report_integer(record, "lost"));
}

static json_t *only(const json_t *reports, bool (*is_wanted)(const json_t *report))
{
	json_t *wanted = json_array(), *report;
	size_t index;

	json_array_foreach(reports, index, report)
		if (is_wanted(report))
			json_array_append(wanted, report);
	return wanted;
}

static bool has_feed(const json_t *report)
{
	return json_is_object(report_get(report, "feed"));
}

static void put_feed_figure(FILE *stream, const json_t *reports, const char *metric,
			    const char *path)
{
	for (size_t index = 0; index < json_array_size(reports); index++) {
		struct series series = series_of(reports, index);

		if (!json_is_integer(report_get(series.report, path)))
			continue;
		start_sample(stream, metric, "", &series);
		fprintf(stream, "} %lld\n", report_integer(series.report, path));
	}
}

static void put_feed_info(FILE *stream, const struct series *series)
{
	auto_json json_t *labels = NULL;
	struct text columns = {};
	const char *name;
	json_t *type;

	if (!has_feed(series->report))
		return;
	json_object_foreach(report_get(series->report, "feed.columns"), name, type)
		text_list_add(&columns, name);
	labels = json_pack("{ss}", "columns", columns.s);
	start_sample(stream, "feed_info", "", series);
	put_label(stream, ",state", series->report, "feed.state");
	put_label(stream, ",columns", labels, "columns");
	fputs("} 1\n", stream);
}

static void put_feeds(FILE *stream, const json_t *reports)
{
	static const struct {
		const char *metric, *type, *path, *help;
	} figures[] = {
		{ "feed_capacity_rows", "gauge", "feed.capacity", "The size of the feed's queue" },
		{ "feed_queued_rows", "gauge", "feed.queued", "Rows in the feed's queue" },
		{ "feed_least_rows", "gauge", "feed.least",
		  "The fewest rows that were queued while the feed flowed" },
		{ "feed_taken_rows_total", "counter", "feed.taken",
		  "Rows that the hyplet has taken" },
	};

	put_heading(stream, "feed_info", "gauge", "The feed's state and columns");
	put_samples(stream, reports, put_feed_info);
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
		put_heading(stream, figures[i].metric, figures[i].type, figures[i].help);
		put_feed_figure(stream, reports, figures[i].metric, figures[i].path);
	}
}

/* A circuit's sums get no series, since a query that adds up all tasks would count them twice. */
void export_prometheus(FILE *stream, const json_t *reports, const json_t *unreported)
{
	auto_json json_t *tasks = report_list_tasks(reports);
	auto_json json_t *members = only(tasks, report_is_member);
	auto_json json_t *circuits = only(reports, report_is_circuit);
	auto_json json_t *fed = only(tasks, has_feed);

	put_tasks(stream, tasks, unreported);
	put_calls_and_worst(stream, tasks);
	if (json_array_size(fed))
		put_feeds(stream, tasks);
	if (json_array_size(members)) {
		put_heading(stream, "task_held_safe", "gauge",
			    "Whether the member's safe_if holds");
		put_samples(stream, members, put_held_safe);
	}
	if (json_array_size(circuits)) {
		put_heading(stream, "circuit_running", "gauge", "Whether the circuit is running");
		put_samples(stream, circuits, put_circuit_running);
		put_heading(stream, "record_gaps_total", "counter",
			    "Rows of the circuit's record that were missed or lost");
		put_samples(stream, circuits, put_record_gaps);
	}
}
