// SPDX-License-Identifier: MIT
/* offletctl status */
#include "client/fetch.h"
#include "client/unit_states.h"
#include "common/bus/bus.h"
#include "common/report/counters.h"
#include "common/taskfile/taskfile.h"
#include "options.h"
#include "output/partition_text.h"
#include "output/saved_text.h"
#include "output/terminal.h"
#include "output/unit_notes.h"

static bool has_feed(const json_t *task)
{
	return json_is_object(report_get(task, "feed"));
}

static long long count_extra_steps(const json_t *task)
{
	return report_integer(task, "extra_calls") + report_integer(task, "timed_edges");
}

/* add_task_line() fills the columns in the same order. */
static struct libscols_table *new_task_table(const json_t *tasks)
{
	struct libscols_table *table =
		table_new((const char *[]){ "TASK", "STATE", "RUNTIME", ">CPU", NULL });
	auto_json json_t *members_too = report_list_tasks(tasks);
	bool has_extra_calls = false, any_has_feed = false;
	const json_t *task;
	size_t index;

	for (size_t i = 0; i < report_counter_count; i++)
		if (report_counters[i].heading)
			table_add_number_column(table, report_counters[i].heading, true);
	table_add_number_column(table, "WORST", true);

	/* The table is wide, and few tasks call hyp_next() or hyp_output_at(). */
	json_array_foreach(tasks, index, task)
		has_extra_calls |= count_extra_steps(task) != 0;
	table_add_number_column(table, "EXTRA", has_extra_calls);
	table_add_number_column(table, "WORST-EXTRA", has_extra_calls);
	json_array_foreach(members_too, index, task)
		any_has_feed |= has_feed(task);
	table_add_number_column(table, "QUEUED", any_has_feed);
	table_add_number_column(table, "LEAST", any_has_feed);
	table_add_number_column(table, "UNDERRUNS", any_has_feed);
	return table;
}

static void add_feed_cell(struct libscols_line *line, size_t column, const json_t *task,
			  const char *path)
{
	if (has_feed(task) && json_is_integer(report_get(task, path)))
		table_cell(line, column, "%lld", report_integer(task, path));
	else
		table_cell(line, column, "-");
}

static void add_task_line(struct libscols_table *table, const json_t *task, const char *indent)
{
	struct libscols_line *line = scols_table_new_line(table, NULL);
	size_t column = 0;

	table_cell(line, column++, "%s%s", indent, report_string(task, "name"));
	table_state_cell(line, column++, task);
	table_cell(line, column++, "%s", report_string(task, "runtime"));
	table_cell(line, column++, "%s", cpu_text(task).s);
	for (size_t i = 0; i < report_counter_count; i++)
		if (report_counters[i].heading)
			table_counter_cell(line, column++, task, &report_counters[i]);
	table_cell(line, column++, "%s", text_duration(report_number(task, "lateness_ns.max")).s);
	table_cell(line, column++, "%lld", count_extra_steps(task));
	table_cell(line, column++, "%s",
		   text_duration(report_number(task, "max_extra_lateness_ns")).s);
	add_feed_cell(line, column++, task, "feed.queued");
	add_feed_cell(line, column++, task, "feed.least");
	add_feed_cell(line, column, task, "underruns");
}

static void add_task_and_members(struct libscols_table *table, const json_t *task)
{
	const json_t *member;
	size_t index;

	add_task_line(table, task, "");
	json_array_foreach(report_get(task, "tasks"), index, member)
		add_task_line(table, member, "  ");
}

static void show_tasks(const json_t *tasks)
{
	auto_table struct libscols_table *table = new_task_table(tasks);
	const json_t *task;
	size_t index;

	json_array_foreach(tasks, index, task)
		add_task_and_members(table, task);
	if (json_array_size(tasks))
		scols_print_table(table);
	else
		puts("No task is running.");
	json_array_foreach(tasks, index, task)
		if (report_is_trouble(task))
			printf("%s: %s%s%s\n", text_plain(report_string(task, "name")).s,
			       colour(stdout, RED), fault_text(task).s, colour(stdout, PLAIN));
}

static void add_load_cell(struct libscols_line *line, size_t column, const json_t *share)
{
	double percent = 100 * json_number_value(share);

	if (!json_is_number(share))
		table_cell(line, column, "-");
	else if (percent > 0 && percent < 0.1)
		table_cell(line, column, "<0.1%%");
	else
		table_cell(line, column, "%.1f%%", percent);
}

static void add_core_line(struct libscols_table *table, const json_t *core, struct text note)
{
	struct libscols_line *line = scols_table_new_line(table, NULL);

	if (json_is_true(report_get(core, "reserved")))
		text_list_add(&note, "reserved");
	if (json_is_true(report_get(core, "kept")))
		text_list_add(&note, "until released");
	if (*report_string(core, "cause"))
		text_list_add(&note, report_string(core, "cause"));
	table_cell(line, 0, "%lld", report_integer(core, "cpu"));
	table_state_cell(line, 1, core);
	table_cell(line, 2, "%zu", json_array_size(report_get(core, "tasks")));
	add_load_cell(line, 3, report_get(core, "load"));
	add_load_cell(line, 4, report_get(core, "admitted_load"));
	table_cell(line, 5, "%s", note.s);
}

static void show_cores(const json_t *cores, const json_t *thread_cores)
{
	auto_table struct libscols_table *table = table_new(
		(const char *[]){ "CPU", "STATE", ">TASKS", ">LOAD", ">ADMITTED", "NOTE", NULL });
	const json_t *core;
	size_t index;

	json_array_foreach(cores, index, core)
		add_core_line(table, core, (struct text){});
	json_array_foreach(thread_cores, index, core)
		add_core_line(table, core, (struct text){ "runtime thread" });
	if (!json_array_size(cores))
		puts("No core is held.");
	if (scols_table_is_empty(table))
		return;
	putchar('\n');
	scols_print_table(table);
}

static void show_unit_notes(const json_t *status, const json_t *units)
{
	const json_t *item;
	size_t index;

	json_array_foreach(report_get(status, "tasks"), index, item)
		if (report_is_trouble(item) || report_is_live(item))
			show_unit_note(units, item);
	json_array_foreach(report_get(status, "failed_units"), index, item)
		printf("%s: %s\n", report_string(item, "task"), unit_failure_text(item).s);
}

/* Returns whether any task, unit or core, or the partition, is in trouble. */
static bool show_all(json_t *status, const json_t *units, const struct options *options)
{
	json_t *tasks = report_get(status, "tasks"), *cores = report_get(status, "cores"), *item;
	json_t *failed_units = units_failed_alone(units, tasks);
	bool trouble = json_array_size(failed_units);
	size_t index;

	json_object_set_new(status, "failed_units", failed_units);
	json_array_foreach(tasks, index, item)
		trouble |= report_is_trouble(item);
	json_array_foreach(cores, index, item)
		trouble |= report_is_trouble(item);
	trouble |= report_is_trouble(report_get(status, "partition"));
	if (options->json) {
		show_json(stdout, status, SHOW_INDENTED);
		return trouble;
	}
	show_tasks(tasks);
	show_unit_notes(status, units);
	show_cores(cores, report_get(status, "thread_cores"));
	show_partition(report_get(status, "partition"));
	show_saved_list(stdout, report_get(status, "saved"));
	if (json_is_true(report_get(status, "module_outdated")))
		printf("%sThe loaded hyplet.ko is older than the installed one.%s To replace it, stop every task, and then start them again.\n",
		       colour(stdout, YELLOW), colour(stdout, PLAIN));
	return trouble;
}

/* Returns whether the task is in trouble, or its unit has failed to start it. */
static bool show_one(const json_t *report, const json_t *units, const struct options *options)
{
	const json_t *unit = unit_states_find(units, report_string(report, "name"));

	if (options->json) {
		show_json(stdout, report, SHOW_INDENTED);
	} else {
		show_report(stdout, report, REPORT_BRIEF);
		show_unit_note(units, report);
	}
	return report_is_trouble(report) || (unit_has_failed(unit) && !report_is_live(report));
}

/* "There is no task" would puzzle someone whom systemd has just told that it failed. */
static int explain_no_task(sd_bus *bus, const char *word)
{
	auto_json json_t *units = unit_states_fetch(bus);
	struct text first_failure;
	char name[HYPLET_NAME_SIZE];
	const json_t *unit;

	COPY_TEXT(first_failure.s, failure());
	taskfile_meant_name(word, name);
	unit = unit_states_find(units, name);
	if (unit_has_failed(unit))
		return fail(-ESRCH, "%s", unit_failure_text(unit).s);
	return fail(-ESRCH, "%s", first_failure.s);
}

static int status_main(const struct options *options)
{
	const char *task = options->words[0];
	auto_bus sd_bus *bus = NULL;
	auto_json json_t *answer = NULL, *units = NULL;
	bool trouble;
	int err;

	if (task)
		err = fetch_report(&bus, task, &answer);
	else
		err = fetch_status(&bus, options->all, &answer);
	if (task && err == -ESRCH)
		return explain_no_task(bus, task);
	if (err)
		return err;
	/* Programs poll a running task's JSON, in which its unit changes nothing. */
	if (!options->json || !report_is_live(answer))
		units = unit_states_fetch(bus);
	trouble = task ? show_one(answer, units, options) : show_all(answer, units, options);
	return trouble ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct verb verb_status = {
	.name = "status",
	.summary = "Show tasks and cores; the exit status is 1 if any is in trouble",
	.arguments = "[TASK]",
	.most_words = 1,
	.options = { OPTION_ALL, OPTION_JSON },
	.examples = { "", "spindle --json", "rover", "rover:wheel" },
	.run = status_main,
};
