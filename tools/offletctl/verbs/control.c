// SPDX-License-Identifier: MIT
/* The verbs that change something through the daemon. */
#include <systemd/sd-daemon.h>

#include "common.h"
#include "util/units.h"

#define STOP_WAIT_POLLS 500
#define STOP_POLL_US 20000

struct job_wait {
	const char *path;
	char result[32];
};

static int on_job_removed(sd_bus_message *message, void *data, sd_bus_error *error)
{
	const char *path, *unit, *result;
	struct job_wait *wait = data;
	uint32_t id;

	if (sd_bus_message_read(message, "uoss", &id, &path, &unit, &result) > 0 &&
	    !strcmp(path, wait->path))
		COPY_TEXT(wait->result, result);
	return 0;
}

/* A thread task stops itself, a moment after it is told to. */
static int await_stop(sd_bus **bus, const char *task)
{
	for (int polls = 0; polls < STOP_WAIT_POLLS; polls++) {
		auto_json json_t *report = NULL;

		if (fetch_report(bus, task, &report) || !report_is_live(report))
			return 0;
		usleep(STOP_POLL_US);
	}
	return fail(-ETIMEDOUT, "task %s doesn't stop; its process may be suspended, so kill it",
		    task);
}

static int drive_unit(const char *method, const char *task)
{
	auto_bus sd_bus *bus = NULL;
	auto_message sd_bus_message *reply = NULL;
	struct job_wait wait = {};
	int err = bus_connect(&bus);

	if (err)
		return err;
	/* Listen first, or a quick job would be over before it is heard of. */
	sd_bus_match_signal(bus, NULL, SYSTEMD_MANAGER, "JobRemoved", on_job_removed, &wait);
	if (sd_booted() > 0)
		sd_bus_call_method(bus, SYSTEMD_MANAGER, "Subscribe", NULL, NULL, "");
	err = bus_call(&bus, NULL, method, &reply, "s", task);
	if (err || sd_bus_message_read(reply, "o", &wait.path) <= 0 || !strcmp(wait.path, "/"))
		return err ?: await_stop(&bus, task);

	while (!*wait.result && (err = sd_bus_process(bus, NULL)) >= 0)
		if (!err)
			sd_bus_wait(bus, UINT64_MAX);
	if (strcmp(wait.result, "done") != 0)
		return fail(
			-EIO,
			"the job for offlet@%s.service ended as '%s'; see `journalctl -eu offlet@%s`",
			task, wait.result, task);
	return 0;
}

int verb_start(const struct options *options)
{
	return drive_unit("StartTask", options->words[0]);
}

int verb_stop(const struct options *options)
{
	return drive_unit("StopTask", options->words[0]);
}

int verb_restart(const struct options *options)
{
	return drive_unit("RestartTask", options->words[0]);
}

int verb_reset(const struct options *options)
{
	auto_bus sd_bus *bus = NULL;

	return bus_call(&bus, NULL, "ResetTask", NULL, "s", options->words[0]);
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

/* A parameter that the file no longer gives goes back to the hyplet's own value. */
int verb_reload(const struct options *options)
{
	auto_checked struct checked checked = {};
	auto_bus sd_bus *bus = NULL;
	auto_message sd_bus_message *call = NULL;
	auto_json json_t *report = NULL;
	int err = checked_read(&checked, options->words[0], true);

	err = err							     ?:
		      fetch_report(&bus, checked.task->config.name, &report) ?:
		      open_set(&bus, checked.task->config.name, &call);
	if (err)
		return err;
	if (report_integer(report, "fingerprint") != checked.task->config.fingerprint)
		return fail(
			-EINVAL,
			"%s has changed in more than its parameters, so nothing was applied; restart the task",
			checked.task->source.path);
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
