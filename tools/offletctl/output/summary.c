// SPDX-License-Identifier: MIT
/* One task's or one circuit's report, as text. */
#include <math.h>
#include <sys/param.h>

#include "common/report/counters.h"
#include "decades.h"
#include "members.h"
#include "saved_text.h"
#include "terminal.h"
#include "why_late.h"

#define BAR_WIDTH 40
#define LABEL_WIDTH 9

static struct text duration_at(const json_t *report, const char *path)
{
	return text_duration(report_number(report, path));
}

/* A parameter is followed by the source of its wire, if @wires has one for it. */
static void show_variables(FILE *stream, const char *label, const json_t *variables,
			   const json_t *wires)
{
	const char *name, *before = label;
	json_t *value;

	json_object_foreach((json_t *)variables, name, value) {
		const json_t *source = json_object_get(wires, name);

		fprintf(stream, "%s%s=%s", before, text_plain(name).s,
			json_is_null(value) ? "-" : value_text(value).s);
		if (source)
			fprintf(stream, " (%s)", value_text(source).s);
		before = "  ";
	}
	if (json_object_size(variables))
		fputc('\n', stream);
}

static void show_values_and_params(FILE *stream, const json_t *report)
{
	show_variables(stream, "  values    ", report_get(report, "values"), NULL);
	show_variables(stream, "  params    ", report_get(report, "params"),
		       report_get(report, "wires"));
}

/* A line for each member that has anything at @key. Only the first line has the label. */
static void show_members_variables(FILE *stream, const json_t *circuit, const char *key)
{
	const json_t *members = report_get(circuit, "tasks"), *member;
	bool are_params = !strcmp(key, "params");
	const char *label = key;
	size_t index, width = 0;

	json_array_foreach(members, index, member)
		width = MAX(width, strlen(text_plain(report_member_name(member)).s));
	json_array_foreach(members, index, member) {
		if (!json_object_size(report_get(member, key)))
			continue;
		fprintf(stream, "  %-*s %-*s", LABEL_WIDTH, label, (int)width,
			text_plain(report_member_name(member)).s);
		show_variables(stream, "  ", report_get(member, key),
			       are_params ? report_get(member, "wires") : NULL);
		label = "";
	}
}

/* @name is that of a member in its circuit's summary, and empty in the member's own. */
static void show_hold(FILE *stream, const json_t *task, const char *name)
{
	const json_t *places = report_get(task, "held_by"), *place;
	size_t index;

	if (!json_array_size(places))
		return;
	fprintf(stream, "  held      %sthe outputs%s%s are at their safe levels, by safe_if no.",
		colour(stream, YELLOW), *name ? " of " : "", text_plain(name).s);
	json_array_foreach(places, index, place)
		fprintf(stream, "%s %lld", index ? "," : "", json_integer_value(place));
	fprintf(stream, "%s\n", colour(stream, PLAIN));
}

static void show_held_safe(FILE *stream, const json_t *report)
{
	const json_t *member;
	size_t index;

	show_hold(stream, report, "");
	json_array_foreach(report_get(report, "tasks"), index, member)
		show_hold(stream, member, report_member_name(member));
}

/* @name is as for show_hold(). */
static void show_feed(FILE *stream, const json_t *task, const char *name)
{
	json_t *feed = report_get(task, "feed"), *type;
	const char *column, *before = " (";

	if (!json_is_object(feed))
		return;
	fprintf(stream, "  feed      %s%s%s", text_plain(name).s, *name ? ": " : "",
		text_plain(report_string(feed, "state")).s);
	json_object_foreach(report_get(feed, "columns"), column, type) {
		fprintf(stream, "%s%s", before, text_plain(column).s);
		before = ", ";
	}
	fprintf(stream, ")  queued %lld of %lld", report_integer(feed, "queued"),
		report_integer(feed, "capacity"));
	if (json_is_integer(report_get(feed, "least")))
		fprintf(stream, "  least %lld", report_integer(feed, "least"));
	fprintf(stream, "  taken %lld\n", report_integer(feed, "taken"));
}

static void show_feeds(FILE *stream, const json_t *report)
{
	const json_t *member;
	size_t index;

	if (!report_is_circuit(report))
		show_feed(stream, report, "");
	json_array_foreach(report_get(report, "tasks"), index, member)
		show_feed(stream, member, report_member_name(member));
}

static void show_circuit(FILE *stream, const json_t *circuit)
{
	const json_t *record = report_get(circuit, "record");

	if (json_is_object(record))
		fprintf(stream, "  record    every %s  cycles %lld  missed %lld  lost %lld\n",
			duration_at(circuit, "period_ns").s, report_integer(record, "cycles"),
			report_integer(record, "missed"), report_integer(record, "lost"));
	fputc('\n', stream);
	show_members(stream, circuit);
	fputc('\n', stream);
	show_members_variables(stream, circuit, "values");
	show_members_variables(stream, circuit, "params");
}

/* The bars are logarithmic, because the rare cycles in the tail are the ones that matter. */
static int bar_width(json_int_t count, json_int_t most)
{
	if (!count)
		return 0;
	/* The tiny addition avoids a division by 0 when the longest bar is for one sample. */
	return 1 + (int)((BAR_WIDTH - 1) * log((double)count) / log((double)most + 1e-9));
}

static void show_bar(FILE *stream, int step, json_int_t count, int width)
{
	if (step < DECADE_STEPS)
		fprintf(stream, "  <= %6s", text_duration(decade_step_ns(step)).s);
	else
		fprintf(stream, "   > %6s", text_duration(decade_step_ns(DECADE_STEPS - 1)).s);
	fprintf(stream, " %10lld", count);
	if (width)
		fprintf(stream, " %.*s", width, "########################################");
	fputc('\n', stream);
}

/* It shows the steps from the first that has samples to the last. */
static void show_histogram(FILE *stream, const json_t *report)
{
	json_int_t counts[DECADE_STEPS + 1], most = 0;
	int first = -1, last = -1;

	decade_counts(report, counts);
	for (int step = 0; step <= DECADE_STEPS; step++) {
		if (!counts[step])
			continue;
		if (first < 0)
			first = step;
		last = step;
		most = MAX(most, counts[step]);
	}
	if (first < 0)
		return;
	fputc('\n', stream);
	for (int step = first; step <= last; step++)
		show_bar(stream, step, counts[step], bar_width(counts[step], most));
}

static void show_core_and_period(FILE *stream, const json_t *report)
{
	if (json_is_integer(report_get(report, "cpu")))
		fprintf(stream, " on CPU %lld", report_integer(report, "cpu"));
	if (json_is_integer(report_get(report, "hart")))
		fprintf(stream, " on hart %lld", report_integer(report, "hart"));
	if (report_number(report, "period_ns") > 0)
		fprintf(stream, ", every %s", duration_at(report, "period_ns").s);
}

static void show_heading(FILE *stream, const json_t *report)
{
	const char *state = report_string(report, "state");

	fprintf(stream, "%s: %s%s%s after %s, runtime %s",
		text_plain(report_string(report, "name")).s,
		colour(stream, strcmp(state, "failed") ? GREEN : RED), text_plain(state).s,
		colour(stream, PLAIN), duration_at(report, "elapsed_ns").s,
		text_plain(report_string(report, "runtime")).s);
	/* Each member has a core and a period of its own. */
	if (report_is_circuit(report))
		fprintf(stream, ", a circuit of %zu", json_array_size(report_get(report, "tasks")));
	else
		show_core_and_period(stream, report);
	fputs(json_is_true(report_get(report, "injected")) ? ", injected\n" : "\n", stream);
	if (*report_string(report, "description"))
		fprintf(stream, "  about     %s\n",
			text_plain(report_string(report, "description")).s);
	fprintf(stream, "  measured  %s\n", origin_text(report).s);
}

static void show_counter_group(FILE *stream, const json_t *report, enum counter_summary group)
{
	for (size_t i = 0; i < report_counter_count; i++) {
		const struct counter *counter = &report_counters[i];
		json_int_t count = report_integer(report, counter->name);
		/* The first name is also the line's label, so it is padded like one. */
		int width = i == 0 ? LABEL_WIDTH : 0;

		if (counter->summary == group && (count || group == SUMMARY_ALWAYS))
			fprintf(stream, "  %-*s %lld", width, counter->name, count);
	}
}

static void show_counters(FILE *stream, const json_t *report)
{
	show_counter_group(stream, report, SUMMARY_ALWAYS);
	show_counter_group(stream, report, SUMMARY_IF_ANY);
	show_counter_group(stream, report, SUMMARY_IF_ANY_AT_END);
	fputc('\n', stream);
	if (report_integer(report, "extra_calls"))
		fprintf(stream, "  extra     %lld calls for hyp_next(), at worst %s late\n",
			report_integer(report, "extra_calls"),
			duration_at(report, "max_extra_lateness_ns").s);
	if (report_integer(report, "timed_edges"))
		fprintf(stream, "  edges     %lld for hyp_output_at(), at worst %s late\n",
			report_integer(report, "timed_edges"),
			duration_at(report, "max_extra_lateness_ns").s);
}

static void hint_at_trace(FILE *stream, const json_t *report)
{
	if (!json_is_object(report_get(report, "fault")) ||
	    !json_is_true(report_get(report, "trace")))
		return;
	if (!strcmp(report_string(report, "runtime"), "simulate"))
		fputs("  trace     `offletctl simulate --trace FILE` writes the cycles before it\n",
		      stream);
	else
		fprintf(stream, "  trace     `offletctl trace %s` shows the cycles before it\n",
			text_plain(report_string(report, "name")).s);
}

static void show_lateness(FILE *stream, const json_t *report)
{
	const json_t *lateness = report_get(report, "lateness_ns");
	double max_after_ns = (double)(report_integer(lateness, "max_at_ns") -
				       report_integer(report, "started_ns"));

	if (!report_integer(lateness, "samples"))
		return;
	fprintf(stream, "  lateness  min %s  mean %s  stddev %s  p50 %s  p99 %s  p99.9 %s\n",
		duration_at(lateness, "min").s, duration_at(lateness, "mean").s,
		duration_at(lateness, "stddev").s, duration_at(lateness, "p50").s,
		duration_at(lateness, "p99").s, duration_at(lateness, "p999").s);
	fprintf(stream, "            max %s (%lld ns), %s after the start, in %lld samples\n",
		duration_at(lateness, "max").s, report_integer(lateness, "max"),
		text_duration(fmax(max_after_ns, 0)).s, report_integer(lateness, "samples"));
	show_causes(stream, report);
	if (!strcmp(report_string(report, "offlet"), "poller"))
		fprintf(stream, "  polls     at worst %s apart\n",
			duration_at(report, "max_gap_ns").s);
}

void show_report(FILE *stream, const json_t *report, enum report_detail detail)
{
	show_heading(stream, report);
	show_counters(stream, report);
	if (json_is_object(report_get(report, "fault")))
		fprintf(stream, "  fault     %s%s%s\n", colour(stream, RED), fault_text(report).s,
			colour(stream, PLAIN));
	hint_at_trace(stream, report);
	show_held_safe(stream, report);
	show_feeds(stream, report);
	if (report_is_circuit(report))
		show_circuit(stream, report);
	else
		show_values_and_params(stream, report);
	show_saved_params(stream, report);
	if (report_is_simulated(report))
		return;
	show_lateness(stream, report);
	show_calls(stream, report);
	if (detail == REPORT_WITH_HISTOGRAM)
		show_histogram(stream, report);
}
