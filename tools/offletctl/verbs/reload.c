// SPDX-License-Identifier: MIT
/* offletctl reload, which is also the ExecReload= of offlet@NAME.service */
#include "client/fetch.h"
#include "client/set_call.h"
#include "client/whole_circuit.h"
#include "common/bus/bus.h"
#include "options.h"
#include "output/terminal.h"
#include "reload/param_notes.h"
#include "reload/reload_client.h"
#include "reload/swappable.h"
#include "task/checked.h"
#include "task/in_unit.h"

/* The file may have had its members in another order when the circuit started. */
static const json_t *report_of_part(const json_t *report, const struct taskfile *part)
{
	if (HYPLET_IS_MEMBER(&part->config))
		return report_find_member(report, taskfile_short_name(part));
	return report;
}

/* Sets *@changed to the hyplet of a part whose digest is not the running one, or to NULL. */
static int find_changed(const struct checked *checked, const json_t *report, const char **changed)
{
	*changed = NULL;
	for (size_t part = 0; part < checked->task->part_count; part++) {
		const json_t *running = report_of_part(report, checked->task->parts[part]);
		uint64_t digest;
		int err;

		if (!checked->files[part])
			continue;
		err = digest_of_part(checked, part, &digest);
		if (err)
			return err;
		if (digest != strtoull(report_string(running, "hyplet_digest"), NULL, 16))
			*changed = checked->files[part]->path;
	}
	return 0;
}

static int check_is_not_partitions(const json_t *report)
{
	if (!strcmp(report_string(report, "runtime"), runtime_names[RUNTIME_PARTITION]))
		return runtime_refuse_for_partition(report_string(report, "name"), "reload it");
	return 0;
}

/* A partition's task has no installed file, and the lack of that would get the blame. */
static int check_name(sd_bus **bus, const char *word)
{
	auto_json json_t *report = NULL;
	int err;

	fetch_report(bus, word, &report);
	err = check_is_not_partitions(report);
	if (err)
		return err;
	return whole_circuit_check("reload", word);
}

/* The running task has to be the file's in all but its parameters. */
static int check_reloadable(const struct checked *checked, const json_t *report)
{
	const char *name = checked->task->config.name;
	int err = check_is_not_partitions(report);

	if (err)
		return err;
	if (!report_is_live(report))
		return fail(-ESRCH, "task %s is not running; start it first", name);
	/* Every task has an offlet, so without one the daemon can't read the task's definition. */
	if (!*report_string(report, "offlet"))
		return fail(
			-EOPNOTSUPP,
			"task %s runs in a hyplet.ko of another version than offletd, so nothing was applied; stop every task, and start them again",
			name);
	if (!report_integer(report, "fingerprint"))
		return fail(
			-EINVAL,
			"task %s is part of a program and has no file, so nothing was applied; use `offletctl set`",
			name);
	if (!*report_string(report, "origin"))
		return fail(
			-EINVAL,
			"task %s was started by an earlier release of offlet, which didn't record what it runs, so nothing was applied; restart the task, or use `offletctl set`",
			name);
	return check_fingerprint(checked, report_integer(report, "fingerprint"));
}

/* A parameter that the file no longer gives goes back to the hyplet's own value. */
static void add_params(sd_bus_message *call, const struct taskfile *part,
		       const struct hypfile *file)
{
	for (size_t i = 0; i < file->count; i++) {
		const struct declared *declared = &file->declared[i];
		auto_json json_t *value = report_value(
			declared->is.is_double ? HYPLET_DOUBLE : HYPLET_LONG, declared->bits);

		if (declared->is.kind != HYP_KIND_PARAM || declared->is_wired ||
		    json_is_null(value))
			continue;
		set_call_add(call, param_store_key(part->config.name, declared->is.name).s,
			     value_text(value).s);
	}
}

/* All of a circuit's parameters go in one call, so no cycle sees only some of them. */
static int apply_params(sd_bus **bus, const struct checked *checked, const json_t *report)
{
	auto_message sd_bus_message *call = NULL;
	auto_json json_t *notes = param_notes(checked);
	int err = set_call_open(bus, checked->task->config.name, &call);

	if (err)
		return err;
	for (size_t part = 0; part < checked->task->part_count; part++)
		if (checked->files[part])
			add_params(call, checked->task->parts[part], checked->files[part]);
	err = set_call_send(*bus, call);
	if (!err)
		reload_tell_applied(report, notes);
	return err;
}

static int set_other_members(sd_bus **bus, const char *task, json_t *params)
{
	auto_message sd_bus_message *call = NULL;
	const json_t *value;
	const char *key;
	int err;

	if (!json_object_size(params))
		return 0;
	err = set_call_open(bus, task, &call);
	if (err)
		return err;
	json_object_foreach(params, key, value)
		set_call_add(call, key, report_string_value(value));
	return set_call_send(*bus, call);
}

static void show_answer(const json_t *answer)
{
	const json_t *text;
	size_t i;

	json_array_foreach(report_get(answer, "swapped"), i, text)
		printf("Swapped in %s\n", text_plain(report_string_value(text)).s);
	fflush(stdout);
	json_array_foreach(report_get(answer, "warnings"), i, text)
		show_warning("%s", report_string_value(text));
}

/* The task's process has read the files for itself, and may have seen others. */
static int check_outcome(sd_bus **bus, const struct checked *checked)
{
	const char *name = checked->task->config.name, *changed;
	auto_json json_t *report = NULL;
	int err = fetch_report(bus, name, &report);

	if (err)
		return err;
	if (!strcmp(report_string(report, "state"), "failed"))
		return fail(-EIO, "task %s has failed since: %s", name, fault_text(report).s);
	err = find_changed(checked, report, &changed);
	if (err || !changed)
		return err;
	return fail(
		-EAGAIN,
		"task %s doesn't run %s as it was when this command read it; reload again once the build has ended",
		name, changed);
}

static int swap_rebuilt(sd_bus **bus, const struct checked *checked, const json_t *report)
{
	const char *name = checked->task->config.name;
	auto_json json_t *answer = NULL;
	char origin[HYPLET_TEXT_SIZE];
	int err;

	taskfile_origin(checked->task->source, origin);
	if (strcmp(origin, report_string(report, "origin")) != 0)
		return fail(
			-EINVAL,
			"task %s takes rebuilt hyplets only through the file that it was started from, so nothing was applied; reload %s, or restart the task",
			name, report_string(report, "origin"));
	err = reload_ask_for_swap(report, &answer);
	if (err)
		return err;
	show_answer(answer);
	err = set_other_members(bus, name, report_get(answer, "set"));
	if (err)
		return err;
	return check_outcome(bus, checked);
}

static int reload_main(const struct options *options)
{
	auto_checked struct checked checked = {};
	auto_bus sd_bus *bus = NULL;
	auto_json json_t *report = NULL;
	const char *changed = NULL;
	int err = 0;

	if (!path_exists("%s", options->words[0]))
		err = check_name(&bus, options->words[0]);
	if (!err)
		err = checked_read_to_run(&checked, options->words[0]);
	if (!err)
		err = fetch_report(&bus, checked.task->config.name, &report);
	if (!err)
		err = check_reloadable(&checked, report);
	if (!err)
		err = find_changed(&checked, report, &changed);
	if (err)
		return err;
	return changed ? swap_rebuilt(&bus, &checked, report) :
			 apply_params(&bus, &checked, report);
}

const struct verb verb_reload = {
	.name = "reload",
	.summary = "Give a running task its rebuilt hyplet, or its file's parameters",
	.arguments = "FILE|TASK",
	.least_words = 1,
	.most_words = 1,
	.examples = { "spindle", "rover.yaml" },
	.run = reload_main,
};
