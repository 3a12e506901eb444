// SPDX-License-Identifier: MIT
#include "fetch.h"

#include "common/taskfile/taskfile.h"

#define BRIEF_WAIT_US 100000
/* Unplugging a core can keep the daemon busy for seconds. */
#define STATUS_WAIT_US 10000000

static int read_json(sd_bus_message *reply, json_t **ret)
{
	json_t *json = NULL;
	const char *text;

	if (sd_bus_message_read(reply, "s", &text) > 0)
		json = json_loads(text, 0, NULL);
	if (!json)
		return fail(
			-EPROTO,
			"offletd's answer is not JSON; restart it, in case it is another version");
	*ret = json;
	return 0;
}

static int call_report(sd_bus **bus, const char *task, json_t **ret)
{
	auto_message sd_bus_message *reply = NULL;
	int err = bus_call(bus, task, "Report", &reply, "");

	if (err)
		return err;
	return read_json(reply, ret);
}

int fetch_report(sd_bus **bus, const char *task, json_t **ret)
{
	return explain_unknown_member(bus, task, call_report(bus, task, ret));
}

bool run_is_known_to_have_ended(sd_bus **bus, const json_t *earlier)
{
	auto_message sd_bus_message *call = NULL;
	auto_message sd_bus_message *reply = NULL;
	auto_json json_t *report = NULL;

	if (bus_new_call(bus, report_string(earlier, "name"), "Report", &call))
		return false;
	sd_bus_message_set_auto_start(call, false);
	if (sd_bus_call(*bus, call, BRIEF_WAIT_US, NULL, &reply) < 0 || read_json(reply, &report))
		return false;
	return !report_is_live(report) ||
	       report_integer(report, "started_ns") != report_integer(earlier, "started_ns");
}

static int fail_unknown_member(const json_t *circuit, const char *typed)
{
	const char *name = report_string(circuit, "name");
	struct suggestion nearest = { .typed = typed };
	const json_t *member;
	size_t index;

	json_array_foreach(report_get(circuit, "tasks"), index, member)
		suggest(&nearest, report_member_name(member));
	if (nearest.best)
		return fail(-ESRCH, "circuit %s has no member '%s'; did you mean %s:%s?", name,
			    typed, name, nearest.best);
	return fail(-ESRCH, "circuit %s has no member '%s'; `offletctl status %s` lists them", name,
		    typed, name);
}

/* Files write rover's wheel.speed with a dot, so people try rover.wheel for rover:wheel. */
static int explain_dot(sd_bus **bus, const char *word, int err)
{
	const char *dot = strrchr(word, '.');
	auto_json json_t *report = NULL;
	struct text first_failure, member;

	if (!dot)
		return err;
	COPY_TEXT(first_failure.s, failure());
	snprintf(member.s, sizeof(member.s), "%.*s:%s", (int)(dot - word), word, dot + 1);
	if (call_report(bus, member.s, &report))
		return fail(err, "%s", first_failure.s);
	return fail(err, "there is no task '%s'; did you mean %s?", word,
		    report_string(report, "name"));
}

int explain_unknown_member(sd_bus **bus, const char *word, int err)
{
	auto_json json_t *circuit = NULL;
	struct meant_member meant;
	struct text first_failure;

	if (err != -ESRCH)
		return err;
	if (!taskfile_meant_member(word, &meant))
		return explain_dot(bus, word, err);
	COPY_TEXT(first_failure.s, failure());
	if (call_report(bus, meant.circuit, &circuit) || !report_is_circuit(circuit) ||
	    report_find_member(circuit, meant.short_name))
		return fail(err, "%s", first_failure.s);
	return fail_unknown_member(circuit, meant.short_name);
}

int fetch_status(sd_bus **bus, bool all, json_t **ret)
{
	auto_message sd_bus_message *reply = NULL;
	int err = bus_call(bus, NULL, "Status", &reply, "b", all);

	if (err)
		return err;
	return read_json(reply, ret);
}

json_t *fetch_status_if_up(sd_bus **bus)
{
	auto_message sd_bus_message *call = NULL;
	auto_message sd_bus_message *reply = NULL;
	json_t *status;

	if (bus_new_call(bus, NULL, "Status", &call) || sd_bus_message_append(call, "b", true) < 0)
		return NULL;
	sd_bus_message_set_auto_start(call, false);
	if (sd_bus_call(*bus, call, STATUS_WAIT_US, NULL, &reply) < 0 || read_json(reply, &status))
		return NULL;
	return status;
}

bool state_is_live(const char *state)
{
	return !strcmp(state, "running") || !strcmp(state, "starting");
}

bool report_is_live(const json_t *report)
{
	return state_is_live(report_string(report, "state"));
}
