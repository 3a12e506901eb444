// SPDX-License-Identifier: MIT
#include "machine_metrics.h"

#include "client/unit_states.h"
#include "exports.h"
#include "terminal.h"

static void put_gauge_heading(FILE *stream, const char *metric, const char *help)
{
	put_heading(stream, metric, "gauge", help);
}

/* Leaves the braces open, so that the caller can add labels before it closes them. */
static void start_task_sample(FILE *stream, const char *metric, const char *task)
{
	fprintf(stream, "offlet_%s", metric);
	prometheus_put_label(stream, "{task", task);
}

/* Held tasks run on while the daemon is down, and then only their units can tell. */
static const char *state_by_unit(const json_t *units, const char *task, bool daemon_is_up)
{
	const json_t *unit = unit_states_find(units, task);

	if (unit_has_failed(unit))
		return "failed";
	if (!strcmp(report_string(unit, "state"), "activating"))
		return "starting";
	if (daemon_is_up)
		return "stopped";
	if (!units)
		return "unknown";
	return unit ? "running" : "stopped";
}

static void add_by_unit(json_t *states, const json_t *units, const char *task, bool daemon_is_up)
{
	const char *known = report_string_value(json_object_get(states, task));

	/* A unit that fails before it makes its task leaves the record of the run before. */
	if (!*known || !strcmp(known, "stopped"))
		json_object_set_new(states, task,
				    json_string(state_by_unit(units, task, daemon_is_up)));
}

/* The state of each task or circuit that has a report, is enabled, or has a unit in use or failed
 */
static json_t *list_states(const json_t *reports, const json_t *units, json_t *enabled,
			   bool daemon_is_up)
{
	json_t *states = json_object(), *item;
	const char *name;
	size_t index;

	json_array_foreach(reports, index, item)
		json_object_set(states, report_string(item, "name"), report_get(item, "state"));
	json_object_foreach(enabled, name, item)
		add_by_unit(states, units, name, daemon_is_up);
	json_array_foreach(units, index, item)
		add_by_unit(states, units, report_string(item, "task"), daemon_is_up);
	return states;
}

/* Every state has its series, so that none appears or vanishes when a task changes. */
static void put_states(FILE *stream, json_t *states, const json_t *enabled)
{
	static const char *const all[] = { "starting", "running", "stopped", "failed", "unknown" };
	const char *name;
	json_t *state;

	put_gauge_heading(stream, "task_enabled", "Whether the task or circuit starts at boot");
	json_object_foreach(states, name, state) {
		start_task_sample(stream, "task_enabled", name);
		fprintf(stream, "} %d\n", json_object_get(enabled, name) != NULL);
	}
	put_gauge_heading(stream, "task_state", "Whether the task or circuit is in this state");
	json_object_foreach(states, name, state) {
		for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
			start_task_sample(stream, "task_state", name);
			fprintf(stream, ",state=\"%s\"} %d\n", all[i],
				!strcmp(all[i], report_string_value(state)));
		}
	}
}

/* The numbers at @key in each report. One that is missing or not finite has no sample. */
static void put_numbers(FILE *stream, const char *metric, const json_t *tasks, const char *key)
{
	json_t *task, *value;
	const char *name;
	size_t index;

	json_array_foreach(tasks, index, task) {
		json_object_foreach(report_get(task, key), name, value) {
			if (!json_is_number(value))
				continue;
			start_task_sample(stream, metric, report_string(task, "name"));
			prometheus_put_label(stream, ",name", name);
			fprintf(stream, "} %s\n", value_text(value).s);
		}
	}
}

static void put_statuses(FILE *stream, const json_t *tasks)
{
	json_t *task, *value;
	const char *name;
	size_t index;

	json_array_foreach(tasks, index, task) {
		json_object_foreach(report_get(task, "values"), name, value) {
			if (!json_is_string(value))
				continue;
			start_task_sample(stream, "value_info", report_string(task, "name"));
			prometheus_put_label(stream, ",name", name);
			prometheus_put_label(stream, ",status", json_string_value(value));
			fputs("} 1\n", stream);
		}
	}
}

static json_t *only_in_state(const json_t *reports, const char *state)
{
	json_t *wanted = json_array(), *report;
	size_t index;

	json_array_foreach(reports, index, report)
		if (!strcmp(report_string(report, "state"), state))
			json_array_append(wanted, report);
	return wanted;
}

/* The last values of a task that has ended would pass for fresh readings. */
static void put_variables(FILE *stream, const json_t *reports)
{
	auto_json json_t *running = only_in_state(reports, "running");
	auto_json json_t *tasks = report_list_tasks(running);

	put_gauge_heading(stream, "value", "A value of a running task");
	put_numbers(stream, "value", tasks, "values");
	put_gauge_heading(stream, "value_info", "A value that is a reading's status");
	put_statuses(stream, tasks);
	put_gauge_heading(stream, "param", "A parameter of a running task");
	put_numbers(stream, "param", tasks, "params");
}

static void put_cores(FILE *stream, const json_t *cores)
{
	static const char *const states[] = { "changing", "held", "stranded" };
	const json_t *core;
	size_t index;

	put_gauge_heading(stream, "cores",
			  "How many of the cores that Linux lacks are in this state");
	for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
		auto_json json_t *these = only_in_state(cores, states[i]);

		fprintf(stream, "offlet_cores{state=\"%s\"} %zu\n", states[i],
			json_array_size(these));
	}
	put_gauge_heading(stream, "core_state", "Whether the core is in this state");
	json_array_foreach(cores, index, core)
		for (size_t i = 0; i < ARRAY_SIZE(states); i++)
			fprintf(stream, "offlet_core_state{cpu=\"%lld\",state=\"%s\"} %d\n",
				report_integer(core, "cpu"), states[i],
				!strcmp(states[i], report_string(core, "state")));
	put_gauge_heading(stream, "core_tasks", "The tasks on the core");
	json_array_foreach(cores, index, core)
		fprintf(stream, "offlet_core_tasks{cpu=\"%lld\"} %zu\n",
			report_integer(core, "cpu"), json_array_size(report_get(core, "tasks")));
}

/* A figure that the daemon couldn't work out has no sample. */
static void put_core_figure(FILE *stream, const char *metric, const json_t *cores, const char *key)
{
	const json_t *core;
	size_t index;

	json_array_foreach(cores, index, core)
		if (json_is_number(report_get(core, key)))
			fprintf(stream, "offlet_%s{cpu=\"%lld\"} %s\n", metric,
				report_integer(core, "cpu"), value_text(report_get(core, key)).s);
}

static void put_loads(FILE *stream, const json_t *status)
{
	auto_json json_t *cores = json_array();

	json_array_extend(cores, report_get(status, "cores"));
	json_array_extend(cores, report_get(status, "thread_cores"));
	put_gauge_heading(stream, "core_load_ratio", "The share of the core that its tasks use");
	put_core_figure(stream, "core_load_ratio", cores, "load");
	put_gauge_heading(stream, "core_admitted_load_ratio",
			  "The share of the core that admission has counted for them");
	put_core_figure(stream, "core_admitted_load_ratio", cores, "admitted_load");
}

static void put_partition(FILE *stream, const json_t *partition)
{
	static const char *const states[] = { "starting", "running", "failed", "unknown" };

	if (!json_is_object(partition))
		return;
	put_gauge_heading(stream, "partition_state", "Whether the partition is in this state");
	for (size_t i = 0; i < ARRAY_SIZE(states); i++)
		fprintf(stream, "offlet_partition_state{state=\"%s\"} %d\n", states[i],
			!strcmp(states[i], report_string(partition, "state")));
	if (!json_is_integer(report_get(partition, "linux_restarts")))
		return;
	put_heading(stream, "partition_linux_restarts_total", "counter",
		    "How often the partition has restarted Linux");
	fprintf(stream, "offlet_partition_linux_restarts_total %lld\n",
		report_integer(partition, "linux_restarts"));
}

/* The daemon keeps runs that stopped cleanly. They are of interest only if they ought to run. */
static json_t *reports_of_interest(const json_t *status, const json_t *enabled)
{
	json_t *reports = json_array(), *report;
	size_t index;

	json_array_foreach(report_get(status, "tasks"), index, report)
		if (strcmp(report_string(report, "state"), "stopped") != 0 ||
		    json_object_get(enabled, report_string(report, "name")))
			json_array_append(reports, report);
	return reports;
}

/* Those of @states that have no report, each with only a name and a state */
static json_t *list_unreported(json_t *states, const json_t *reports)
{
	auto_json json_t *left = json_copy(states);
	json_t *list = json_array(), *item;
	const char *name;
	size_t index;

	json_array_foreach(reports, index, item)
		json_object_del(left, report_string(item, "name"));
	json_object_foreach(left, name, item)
		json_array_append_new(list, json_pack("{ss sO}", "name", name, "state", item));
	return list;
}

void export_machine_metrics(FILE *stream, const json_t *status, const json_t *units,
			    json_t *enabled)
{
	auto_json json_t *reports = reports_of_interest(status, enabled);
	auto_json json_t *states = list_states(reports, units, enabled, status != NULL);
	auto_json json_t *unreported = list_unreported(states, reports);

	put_gauge_heading(stream, "daemon_up", "Whether offletd answered");
	fprintf(stream, "offlet_daemon_up %d\n", status != NULL);
	put_states(stream, states, enabled);
	put_variables(stream, reports);
	if (status)
		put_cores(stream, report_get(status, "cores"));
	put_loads(stream, status);
	put_partition(stream, report_get(status, "partition"));
	export_prometheus(stream, reports, unreported);
}
