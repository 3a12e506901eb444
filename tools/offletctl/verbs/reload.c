// SPDX-License-Identifier: MIT
/* offletctl reload, which is also the ExecReload= of offlet@NAME.service */
#include "client/fetch.h"
#include "client/set_call.h"
#include "client/whole_circuit.h"
#include "common/bus/bus.h"
#include "common/loader/loaded.h"
#include "feed/feed_loop.h"
#include "options.h"
#include "output/terminal.h"
#include "task/checked.h"
#include "task/in_unit.h"
#include "task/task_feed_key.h"

/* The file may have had its members in another order when the circuit started. */
static const json_t *report_of_part(const json_t *report, const struct taskfile *part)
{
	if (HYPLET_IS_MEMBER(&part->config))
		return report_find_member(report, taskfile_short_name(part));
	return report;
}

static int check_digest(const struct checked *checked, size_t part, const json_t *running)
{
	const struct taskfile *task = checked->task->parts[part];
	const struct hypfile *file = checked->files[part];
	struct hyplet_columns columns = checked_columns(checked, part);
	uint64_t digest = hyplet_digest(file);
	char path[PATH_MAX];
	bool has_loop = task->config.feed.repeats && feed_key_path(task, path);

	if (has_loop) {
		struct feed_loop loop;
		int err = feed_loop_load(path, &columns, &loop);

		if (err)
			return err;
		digest ^= feed_loop_digest(&loop, &columns);
		free(loop.words);
	}
	if (digest == strtoull(report_string(running, "hyplet_digest"), NULL, 16))
		return 0;
	if (has_loop)
		return fail(
			-EINVAL,
			"the rows of %s or the hyplet %s are not those that the task runs, so nothing was applied; restart the task",
			path, file->path);
	return fail(
		-EINVAL,
		"the hyplet %s has been rebuilt or replaced since the task started, so nothing was applied; restart the task to run the new code",
		file->path);
}

static int check_hyplets(const struct checked *checked, const json_t *report)
{
	int err = 0;

	for (size_t part = 0; !err && part < checked->task->part_count; part++)
		if (checked->files[part])
			err = check_digest(checked, part,
					   report_of_part(report, checked->task->parts[part]));
	return err;
}

/* The running task has to be the file's in all but its parameters. */
static int check_reloadable(const struct checked *checked, const json_t *report)
{
	const char *name = checked->task->config.name;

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
	if (report_integer(report, "fingerprint") != checked->task->config.fingerprint)
		return fail(
			-EINVAL,
			"%s has changed in more than its parameters, so nothing was applied; restart the task",
			checked->task->source->path);
	return check_hyplets(checked, report);
}

/* A parameter that the file no longer gives goes back to the hyplet's own value. */
static void add_params(sd_bus_message *call, const struct taskfile *part,
		       const struct hypfile *file)
{
	for (size_t i = 0; i < file->count; i++) {
		const struct declared *declared = &file->declared[i];
		auto_json json_t *value = report_value(
			declared->is.is_double ? HYPLET_DOUBLE : HYPLET_LONG, declared->bits);
		struct text key;

		if (declared->is.kind != HYP_KIND_PARAM || declared->is_wired ||
		    json_is_null(value))
			continue;
		if (HYPLET_IS_MEMBER(&part->config))
			snprintf(key.s, sizeof(key.s), "%s.%s", taskfile_short_name(part),
				 declared->is.name);
		else
			COPY_TEXT(key.s, declared->is.name);
		set_call_add(call, key.s, value_text(value).s);
	}
}

/* All of a circuit's parameters go in one call, so no cycle sees only some of them. */
static int reload_main(const struct options *options)
{
	auto_checked struct checked checked = {};
	auto_bus sd_bus *bus = NULL;
	auto_message sd_bus_message *call = NULL;
	auto_json json_t *report = NULL;
	int err = 0;

	if (!path_exists("%s", options->words[0]))
		err = whole_circuit_check("reload", options->words[0]);
	if (!err)
		err = checked_read_to_run(&checked, options->words[0]);
	if (!err)
		err = fetch_report(&bus, checked.task->config.name, &report);
	if (!err)
		err = check_reloadable(&checked, report);
	if (!err)
		err = set_call_open(&bus, checked.task->config.name, &call);
	if (err)
		return err;
	for (size_t part = 0; part < checked.task->part_count; part++)
		if (checked.files[part])
			add_params(call, checked.task->parts[part], checked.files[part]);
	return set_call_send(bus, call);
}

const struct verb verb_reload = {
	.name = "reload",
	.summary = "Give a running task the parameters that its file now has",
	.arguments = "FILE|TASK",
	.least_words = 1,
	.most_words = 1,
	.examples = { "spindle", "rover.yaml" },
	.run = reload_main,
};
