// SPDX-License-Identifier: MIT
#include "members.h"

#include "common/report/counters.h"
#include "terminal.h"

/* To keep the table narrow, a counter of trouble has a column only if some member has had it. */
static bool has_column(const struct counter *counter, const json_t *circuit)
{
	const json_t *member;
	size_t index;

	if (!counter->heading)
		return false;
	if (!counter->is_trouble)
		return true;
	json_array_foreach(report_get(circuit, "tasks"), index, member)
		if (report_integer(member, counter->name))
			return true;
	return false;
}

/* add_member_line() fills the columns in the same order. */
static struct libscols_table *new_member_table(const json_t *circuit)
{
	/* The first heading is indented, as are the other lines of a summary. */
	struct libscols_table *table =
		table_new((const char *[]){ "  MEMBER", "STATE", ">CPU", ">EVERY", NULL });
	bool is_simulated = report_is_simulated(circuit);

	for (size_t i = 0; i < report_counter_count; i++)
		if (has_column(&report_counters[i], circuit))
			table_add_number_column(table, report_counters[i].heading, true);
	/* A simulated clock says nothing about timing. */
	table_add_number_column(table, "P99", !is_simulated);
	table_add_number_column(table, "WORST", !is_simulated);
	return table;
}

/* A member with no period runs when its trigger comes. */
static struct text pace_text(const json_t *member)
{
	double period_ns = report_number(member, "period_ns");

	if (period_ns > 0)
		return text_duration(period_ns);
	return text_plain(report_string(member, "trigger"));
}

static void add_member_line(struct libscols_table *table, const json_t *circuit,
			    const json_t *member)
{
	struct libscols_line *line = scols_table_new_line(table, NULL);
	size_t column = 0;

	table_cell(line, column++, "  %s", report_member_name(member));
	table_state_cell(line, column++, member);
	table_cell(line, column++, "%s", cpu_text(member).s);
	table_cell(line, column++, "%s", pace_text(member).s);
	for (size_t i = 0; i < report_counter_count; i++)
		if (has_column(&report_counters[i], circuit))
			table_counter_cell(line, column++, member, &report_counters[i]);
	table_cell(line, column++, "%s", text_duration(report_number(member, "lateness_ns.p99")).s);
	table_cell(line, column, "%s", text_duration(report_number(member, "lateness_ns.max")).s);
}

void show_members(FILE *stream, const json_t *circuit)
{
	auto_table struct libscols_table *table = new_member_table(circuit);
	const json_t *member;
	size_t index;

	json_array_foreach(report_get(circuit, "tasks"), index, member)
		add_member_line(table, circuit, member);
	scols_table_set_stream(table, stream);
	scols_table_enable_colors(table, *colour(stream, RED));
	scols_print_table(table);
}
