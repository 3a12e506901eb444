// SPDX-License-Identifier: MIT
#include "circuit_plan.h"

#include "output/terminal.h"

static json_t *integer_or_null(uint64_t number)
{
	return number ? json_integer((json_int_t)number) : json_null();
}

static json_t *cpu_of(const struct hyplet_config *config)
{
	if (HYPLET_IS_ONLINE(config->trigger))
		return json_string("online");
	if (config->cpu == TASKFILE_AUTO_CPU)
		return json_string("auto");
	return json_integer(config->cpu);
}

static json_t *member_plan(const struct checked *checked, const struct taskfile *member)
{
	const struct hyplet_config *config = &member->config;
	bool has_hyplet = config->flags & HYPLET_TASK_HAS_HYPLET;

	return json_pack("{ss so so so so}", "name", taskfile_short_name(member), "cpu",
			 cpu_of(config), "period_ns",
			 integer_or_null(config->period_ns / config->period_divisor), "budget_ns",
			 integer_or_null(has_hyplet ? config->budget_ns : 0), "response_ns",
			 integer_or_null(checked->response_ns[config->circuit.part]));
}

static void add_delays(json_t *delays, const struct taskfile *head, const struct taskfile *reader)
{
	for (size_t i = 0; i < reader->link_count; i++) {
		const struct task_link *link = &reader->links[i];

		if (link->delay == NOT_DELAYED)
			continue;
		json_array_append_new(
			delays,
			json_pack("{ss ss ss? ss ss si si}", "cause",
				  link->delay == DELAYED_BY_LOOP ? "loop" : "transfer", "reader",
				  taskfile_short_name(reader), "param",
				  task_link_target(reader, link), "source",
				  taskfile_short_name(head->parts[link->source]), "value",
				  link->value, "line", link->at.line, "column", link->at.column));
	}
}

json_t *circuit_plan(const struct checked *checked)
{
	const struct taskfile *head = checked->task;
	json_t *members = json_array(), *delays = json_array();

	for (size_t order = 0; order < head->part_count; order++) {
		for (size_t i = 1; i < head->part_count; i++) {
			if (head->parts[i]->config.circuit.run_order != order)
				continue;
			json_array_append_new(members, member_plan(checked, head->parts[i]));
			add_delays(delays, head, head->parts[i]);
		}
	}
	return json_pack("{so so}", "members", members, "delays", delays);
}

static struct text duration_or_dash(const json_t *member, const char *key)
{
	const json_t *ns = json_object_get(member, key);

	if (json_is_null(ns))
		return (struct text){ "-" };
	return text_duration(json_number_value(ns));
}

static void show_members(const json_t *members)
{
	static const char *const headings[] = { ">ORDER",  "MEMBER",	      "CPU", ">PERIOD",
						">BUDGET", ">WORST RESPONSE", NULL };
	auto_table struct libscols_table *table = table_new(headings);

	for (size_t i = 0; table && i < json_array_size(members); i++) {
		struct libscols_line *line = scols_table_new_line(table, NULL);
		const json_t *member = json_array_get(members, i);

		table_cell(line, 0, "%zu", i + 1);
		table_cell(line, 1, "%s", report_string(member, "name"));
		table_cell(line, 2, "%s", value_text(json_object_get(member, "cpu")).s);
		table_cell(line, 3, "%s", duration_or_dash(member, "period_ns").s);
		table_cell(line, 4, "%s", duration_or_dash(member, "budget_ns").s);
		table_cell(line, 5, "%s", duration_or_dash(member, "response_ns").s);
	}
	scols_print_table(table);
}

static void show_delay(const json_t *delay)
{
	const char *reader = report_string(delay, "reader");
	const char *param = report_string(delay, "param");
	bool is_loop = !strcmp(report_string(delay, "cause"), "loop");

	if (is_loop)
		printf("A loop takes its one cycle of delay where ");
	else
		printf("A transfer's value is a cycle old where ");
	if (*param)
		printf("%s.%s", reader, param);
	else
		printf("%s's safe_if", reader);
	printf(" reads %s.%s (line %lld)", report_string(delay, "source"),
	       report_string(delay, "value"), (long long)report_integer(delay, "line"));
	if (!is_loop)
		printf("; for a fresh one, give %s a later 'phase'", reader);
	printf("\n");
}

void show_circuit_plan(const json_t *plan)
{
	const json_t *delays = json_object_get(plan, "delays");

	show_members(json_object_get(plan, "members"));
	for (size_t i = 0; i < json_array_size(delays); i++)
		show_delay(json_array_get(delays, i));
}
