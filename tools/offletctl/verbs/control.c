// SPDX-License-Identifier: MIT
/* The verbs that change a task or a core through the daemon. A signal simply ends them. */
#include "in_unit.h"
#include "common/util/quantities.h"

int verb_reset(const struct options *options)
{
	auto_bus sd_bus *bus = NULL;

	return bus_call(&bus, NULL, "ResetTask", NULL, "s", text_plain(options->words[0]).s);
}

int verb_core(const struct options *options)
{
	auto_bus sd_bus *bus = NULL;
	auto_message sd_bus_message *reply = NULL;
	bool hold = !strcmp(options->words[0], "hold");
	int err, returned = true;
	int64_t cpu;

	if (!hold && strcmp(options->words[0], "release") != 0)
		return fail(-EINVAL, "a core can't be told '%s'; use hold or release",
			    options->words[0]);
	if (parse_integer(options->words[1], &cpu) || cpu < 0 || cpu > INT_MAX)
		return fail(-EINVAL, "'%s' is not a CPU; give a core's number", options->words[1]);
	err = bus_call(&bus, NULL, hold ? "HoldCore" : "ReleaseCore", &reply, "u", (uint32_t)cpu);
	if (!err && !hold && sd_bus_message_read(reply, "b", &returned) > 0 && !returned)
		fprintf(stderr, "offletctl: CPU %jd goes back to Linux when its last task ends\n",
			(intmax_t)cpu);
	return err;
}

static int open_set(sd_bus **bus, const char *task, sd_bus_message **call)
{
	return bus_new_call(bus, task, "Set", call)			     ?:
		       sd_bus_message_open_container(*call, 'a', "{sv}") < 0 ? fail_memory() :
									       0;
}

static int send_set(sd_bus *bus, sd_bus_message *call)
{
	return sd_bus_message_close_container(call) < 0 ? fail_memory() : bus_send(bus, call, NULL);
}

int verb_set(const struct options *options)
{
	auto_bus sd_bus *bus = NULL;
	auto_message sd_bus_message *call = NULL;
	int err = open_set(&bus, options->words[0], &call);

	for (int i = 1; !err && i < options->word_count; i++) {
		struct text name = text_plain(options->words[i]);
		char *value = strchr(name.s, '=');

		if (!value)
			return fail(-EINVAL, "'%s' has no value; write KEY=VALUE",
				    options->words[i]);
		*value++ = '\0';
		sd_bus_message_append(call, "{sv}", name.s, "s", value);
	}
	return err ?: send_set(bus, call);
}

/* The running task has to be the file's in all but its parameters. */
static int check_reloadable(const struct checked *checked, const json_t *report)
{
	const char *name = checked->task->config.name;
	uint64_t running_digest = strtoull(report_string(report, "hyplet_digest"), NULL, 16);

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
			checked->task->source.path);
	if (checked->file && hyplet_digest(checked->file) != running_digest)
		return fail(
			-EINVAL,
			"the hyplet %s has been rebuilt or replaced since the task started, so nothing was applied; restart the task to run the new code",
			checked->file->path);
	return 0;
}

/* A parameter that the file no longer gives goes back to the hyplet's own value. */
int verb_reload(const struct options *options)
{
	auto_checked struct checked checked = {};
	auto_bus sd_bus *bus = NULL;
	auto_message sd_bus_message *call = NULL;
	auto_json json_t *report = NULL;
	int err = checked_read_to_run(&checked, options->words[0]);

	if (!err)
		err = fetch_report(&bus, checked.task->config.name, &report);
	if (!err)
		err = check_reloadable(&checked, report);
	if (!err)
		err = open_set(&bus, checked.task->config.name, &call);
	if (err)
		return err;
	for (size_t i = 0; checked.file && i < checked.file->count; i++) {
		const struct declared *declared = &checked.file->declared[i];
		auto_json json_t *value = report_value(
			declared->is.is_double ? HYPLET_DOUBLE : HYPLET_LONG, declared->bits);

		if (declared->is.kind == HYP_KIND_PARAM && !json_is_null(value))
			sd_bus_message_append(call, "{sv}", declared->is.name, "s",
					      value_text(value).s);
	}
	return send_set(bus, call);
}
