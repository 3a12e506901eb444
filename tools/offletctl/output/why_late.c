// SPDX-License-Identifier: MIT
#include "why_late.h"

#include <sys/param.h>

struct text calls_text(const json_t *task)
{
	struct text text = {};
	char budget[64] = "";

	if (!report_integer(task, "call_ns.samples") || report_is_simulated(task))
		return text;
	if (report_number(task, "budget_ns") > 0)
		snprintf(budget, sizeof(budget), ", of %.32s",
			 text_duration(report_number(task, "budget_ns")).s);
	snprintf(text.s, sizeof(text.s), "calls: p99 %.32s, max %.32s%s",
		 text_duration(report_number(task, "call_ns.p99")).s,
		 text_duration(report_number(task, "call_ns.max")).s, budget);
	return text;
}

static struct text behind_text(const json_t *cycle, const char *what)
{
	const char *task = report_string(cycle, "behind");
	struct text text;

	snprintf(text.s, sizeof(text.s), "behind %s's %s", *task ? task : "another task", what);
	return text;
}

static struct text cause_text(const json_t *cycle, bool is_thread)
{
	switch (cause_named(report_string(cycle, "cause"))) {
	case HYPLET_CAUSE_CALL:
		return behind_text(cycle, "call");
	case HYPLET_CAUSE_STEP:
		return behind_text(cycle, "offlet");
	case HYPLET_CAUSE_OVERRUN:
		return (struct text){ "behind its own earlier work" };
	case HYPLET_CAUSE_CHORES:
		return (struct text){ "behind the engine's chores" };
	case HYPLET_CAUSE_OVERSLEEP:
		if (is_thread)
			return (struct text){ "an oversleep: Linux woke the thread late" };
		return (struct text){ "an oversleep: the core woke late from a nap" };
	case HYPLET_CAUSE_STALL:
		if (is_thread)
			return (struct text){ "a stall: Linux took the core" };
		return (struct text){ "a stall: firmware, a hypervisor, an emulator or a bus "
				      "stopped the core" };
	case HYPLET_CAUSE_LINUX:
		return (struct text){ "behind Linux, which took the timer's interrupt late" };
	default:
		/* A later release's report may have a cause that this one has no words for. */
		if (*report_string(cycle, "cause"))
			return text_plain(report_string(cycle, "cause"));
		return (struct text){ "with nothing in its way" };
	}
}

struct text late_cycle_text(const json_t *report, size_t place)
{
	const json_t *cycle = json_array_get(report_get(report, "worst"), place);
	bool is_thread = !strcmp(report_string(report, "runtime"), "thread");
	const char *member = report_string(cycle, "task");
	struct text text = {};

	if (!cycle || report_is_simulated(report))
		return text;
	snprintf(text.s, sizeof(text.s), "%.32s%s%.256s, %.512s",
		 text_duration(report_number(cycle, "lateness_ns")).s, *member ? " in " : "",
		 member, cause_text(cycle, is_thread).s);
	return text_plain(text.s);
}

void show_causes(FILE *stream, const json_t *report)
{
	const json_t *worst = report_get(report, "worst");

	for (size_t place = 0; place < json_array_size(worst); place++) {
		size_t alike = report_count_alike(worst, place);

		if (!alike)
			continue;
		fprintf(stream, "%s %s", place ? "            then" : "  why       worst",
			late_cycle_text(report, place).s);
		if (json_array_size(worst) > 1)
			fprintf(stream, " (%zu of the worst %zu)", alike, json_array_size(worst));
		fputc('\n', stream);
	}
}

/* Each member has a budget of its own, so a circuit's joint figures would say little. */
static void show_members_calls(FILE *stream, const json_t *members)
{
	const char *label = "hyplets";
	const json_t *member;
	size_t index, width = 0;

	json_array_foreach(members, index, member)
		width = MAX(width, strlen(text_plain(report_member_name(member)).s));
	json_array_foreach(members, index, member) {
		if (!*calls_text(member).s)
			continue;
		fprintf(stream, "  %-9s %-*s  %s\n", label, (int)width,
			text_plain(report_member_name(member)).s, calls_text(member).s);
		label = "";
	}
}

void show_calls(FILE *stream, const json_t *report)
{
	if (report_is_circuit(report))
		show_members_calls(stream, report_get(report, "tasks"));
	else if (*calls_text(report).s)
		fprintf(stream, "  hyplet    %s\n", calls_text(report).s);
}
