// SPDX-License-Identifier: MIT
/* offletctl status */
#include "common.h"

static bool is_trouble(const json_t *report)
{
	return !strcmp(report_string(report, "state"), "failed") ||
	       !strcmp(report_string(report, "state"), "stranded");
}

static void state_cell(struct libscols_line *line, size_t column, const json_t *report)
{
	table_cell(line, column, "%s", report_string(report, "state"));
	scols_cell_set_color(scols_line_get_cell(line, column),
			     is_trouble(report) ? "red" : "green");
}

static void show_tasks(const json_t *tasks)
{
	static const char *const counters[] = { "cycles",   "missed", "overruns", "over_budget",
						"runaways", "faults", "lost" };
	auto_table struct libscols_table *table = table_new(
		(const char *[]){ "TASK", "STATE", "RUNTIME", ">CPU", ">CYCLES", ">MISSED",
				  ">OVERRUNS", ">OVER-BUDGET", ">RUNAWAYS", ">FAULTS", ">LOST",
				  ">WORST", ">EXTRA", ">WORST-EXTRA", NULL });
	bool has_extra_calls = false;
	const json_t *task;
	size_t index;

	json_array_foreach(tasks, index, task) {
		struct libscols_line *line = scols_table_new_line(table, NULL);

		table_cell(line, 0, "%s", report_string(task, "name"));
		state_cell(line, 1, task);
		table_cell(line, 2, "%s", report_string(task, "runtime"));
		table_cell(line, 3, "%s",
			   json_is_null(report_get(task, "cpu")) ?
				   "any" :
				   value_text(report_get(task, "cpu")).s);
		for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
			table_cell(line, 4 + i, "%lld", report_integer(task, counters[i]));
			if (i && report_integer(task, counters[i]))
				scols_cell_set_color(scols_line_get_cell(line, 4 + i), "brown");
		}
		table_cell(line, 11, "%s", text_duration(report_number(task, "lateness_ns.max")).s);
		table_cell(line, 12, "%lld", report_integer(task, "extra_calls"));
		table_cell(line, 13, "%s",
			   text_duration(report_number(task, "max_extra_lateness_ns")).s);
		has_extra_calls |= report_integer(task, "extra_calls") != 0;
	}
	/* The table is wide, and few tasks call hyp_next(). */
	for (size_t i = 12; !has_extra_calls && i <= 13; i++)
		scols_column_set_flags(scols_table_get_column(table, i), SCOLS_FL_HIDDEN);
	if (json_array_size(tasks))
		scols_print_table(table);
	else
		puts("No task is running.");
	json_array_foreach(tasks, index, task)
		if (is_trouble(task))
			printf("%s: %s%s%s\n", text_plain(report_string(task, "name")).s,
			       colour(stdout, RED), fault_text(task).s, colour(stdout, PLAIN));
}

static void show_cores(const json_t *cores)
{
	auto_table struct libscols_table *table =
		table_new((const char *[]){ "CPU", "STATE", ">TASKS", "NOTE", NULL });
	const json_t *core;
	size_t index;

	json_array_foreach(cores, index, core) {
		struct libscols_line *line = scols_table_new_line(table, NULL);
		struct text note = {};

		if (json_is_true(report_get(core, "reserved")))
			text_list_add(&note, "reserved");
		if (json_is_true(report_get(core, "kept")))
			text_list_add(&note, "until released");
		if (*report_string(core, "cause"))
			text_list_add(&note, report_string(core, "cause"));
		table_cell(line, 0, "%lld", report_integer(core, "cpu"));
		state_cell(line, 1, core);
		table_cell(line, 2, "%zu", json_array_size(report_get(core, "tasks")));
		table_cell(line, 3, "%s", note.s);
	}
	puts(json_array_size(cores) ? "" : "No core is held.");
	if (json_array_size(cores))
		scols_print_table(table);
}

static int show_all(json_t *status, const struct options *options)
{
	json_t *tasks = report_get(status, "tasks"), *cores = report_get(status, "cores"), *item;
	bool trouble = false;
	size_t index;

	json_array_foreach(tasks, index, item)
		trouble |= is_trouble(item);
	json_array_foreach(cores, index, item)
		trouble |= is_trouble(item);
	if (options->json) {
		show_json(stdout, status, true);
		return trouble;
	}
	show_tasks(tasks);
	show_cores(cores);
	if (json_is_true(report_get(status, "module_outdated")))
		printf("%sThe loaded hyplet.ko is older than the installed one.%s To replace it, stop every task, and then start them again.\n",
		       colour(stdout, YELLOW), colour(stdout, PLAIN));
	return trouble;
}

int verb_status(const struct options *options)
{
	auto_bus sd_bus *bus = NULL;
	auto_json json_t *report = NULL;
	int err = options->word_count ? fetch_report(&bus, options->words[0], &report) :
					fetch_status(&bus, options->all, &report);

	if (err || !options->word_count)
		return err ?: show_all(report, options);
	if (options->json)
		show_json(stdout, report, true);
	else
		show_report(stdout, report, false);
	return is_trouble(report);
}
