// SPDX-License-Identifier: MIT
/* The parts of a report that say how long calls took, and why the worst cycles were late. */
#include <sys/param.h>

#include "report.h"

json_t *report_calls(const struct hyplet_call_times *calls)
{
	if (!calls->count)
		return json_null();
	return json_pack("{sI sI sf sI sI sI sI}", "samples", (json_int_t)calls->count, "min",
			 (json_int_t)calls->min_ns, "mean",
			 (double)calls->sum_ns / (double)calls->count, "p99",
			 (json_int_t)MIN(calls->p99_ns, calls->max_ns), "max",
			 (json_int_t)calls->max_ns, "max_at_ns", (json_int_t)calls->max_at_ns,
			 "sum", (json_int_t)calls->sum_ns);
}

/* A report has no histogram of calls. But 99% of all are within the greatest of the p99s. */
static void add_calls(struct hyplet_call_times *all, const json_t *calls)
{
	uint64_t min_ns = report_integer(calls, "min"), max_ns = report_integer(calls, "max");
	uint64_t p99_ns = report_integer(calls, "p99");

	if (!all->count || min_ns < all->min_ns)
		all->min_ns = min_ns;
	if (!all->count || max_ns > all->max_ns) {
		all->max_ns = max_ns;
		all->max_at_ns = report_integer(calls, "max_at_ns");
	}
	all->p99_ns = MAX(all->p99_ns, p99_ns);
	all->sum_ns += report_integer(calls, "sum");
	all->count += report_integer(calls, "samples");
}

json_t *report_joint_calls(const json_t *reports)
{
	struct hyplet_call_times all = {};
	const json_t *report;
	size_t index;

	json_array_foreach(reports, index, report)
		if (report_integer(report, "call_ns.samples"))
			add_calls(&all, report_get(report, "call_ns"));
	return report_calls(&all);
}

json_t *report_worst(const struct hyplet_worst_cycles *worst)
{
	json_t *cycles = json_array();

	for (size_t i = 0; i < worst->count && i < HYPLET_WORST_CYCLES; i++) {
		const struct hyplet_late_cycle *cycle = &worst->at[i];

		json_array_append_new(
			cycles, json_pack("{sI sI so ss?}", "time_ns", (json_int_t)cycle->time_ns,
					  "lateness_ns", (json_int_t)cycle->lateness_ns, "behind",
					  report_text_or_null(cycle->behind, sizeof(cycle->behind)),
					  "cause", cause_name(cycle->cause)));
	}
	return cycles;
}

/* Of equals, the earlier is the worse, as in the engine's own lists. */
static bool is_worse(const json_t *cycle, const json_t *other)
{
	if (report_integer(cycle, "lateness_ns") != report_integer(other, "lateness_ns"))
		return report_integer(cycle, "lateness_ns") > report_integer(other, "lateness_ns");
	return report_integer(cycle, "time_ns") < report_integer(other, "time_ns");
}

static void add_worst(json_t *all, const json_t *report)
{
	json_t *cycle;
	size_t index;

	json_array_foreach(report_get(report, "worst"), index, cycle) {
		json_t *named = json_copy(cycle);
		size_t place = 0;

		while (place < json_array_size(all) && !is_worse(cycle, json_array_get(all, place)))
			place++;
		json_object_set(named, "task", report_get(report, "name"));
		json_array_insert_new(all, place, named);
		if (json_array_size(all) > HYPLET_WORST_CYCLES)
			json_array_remove(all, HYPLET_WORST_CYCLES);
	}
}

json_t *report_joint_worst(const json_t *reports)
{
	json_t *all = json_array();
	const json_t *report;
	size_t index;

	json_array_foreach(reports, index, report)
		add_worst(all, report);
	return all;
}

static bool have_same_cause(const json_t *cycle, const json_t *other)
{
	return !strcmp(report_string(cycle, "cause"), report_string(other, "cause")) &&
	       !strcmp(report_string(cycle, "behind"), report_string(other, "behind"));
}

size_t report_count_alike(const json_t *worst, size_t first)
{
	const json_t *cycle;
	size_t index, count = 0;

	json_array_foreach(worst, index, cycle) {
		if (!have_same_cause(cycle, json_array_get(worst, first)))
			continue;
		if (index < first)
			return 0;
		count++;
	}
	return count;
}
