// SPDX-License-Identifier: MIT
/* Makes a task's report from its status, and reads values out of a report. */
#include "report.h"

#include <math.h>

#include "common/util/text.h"
#include "counters.h"

#define TEXT_OF(array) report_text(array, sizeof(array))

const char *const state_names[] = {
	[HYPLET_STARTING] = "starting",
	[HYPLET_RUNNING] = "running",
	[HYPLET_STOPPED] = "stopped",
	[HYPLET_FAILED] = "failed",
};
const char *const type_names[] = {
	[HYPLET_LONG] = "long",
	[HYPLET_DOUBLE] = "double",
	[HYPLET_THOUSANDTHS] = "decimal",
	[HYPLET_READING] = "status",
};

static const char *const trigger_names[HYPLET_TRIGGERS] = {
	[HYPLET_ON_PERIOD] = "period",	   [HYPLET_ON_FREE_RUN] = "max",
	[HYPLET_ON_ROUTED_IRQ] = "device", [HYPLET_ON_MAILBOX] = "mailbox",
	[HYPLET_ON_EDGE] = "line",	   [HYPLET_ON_HRTIMER] = "timer",
	[HYPLET_ON_LINUX_IRQ] = "irq",	   [HYPLET_ON_CALL] = "call",
};

json_t *report_text(const char *text, size_t size)
{
	auto_free char *copy = strndup(text, size);
	json_t *string;

	if (!copy)
		return json_string("");
	string = json_string(copy);
	if (string)
		return string;
	/* Jansson refuses malformed UTF-8, so escape the stray bytes. */
	return json_string(text_plain(copy).s);
}

json_t *report_value(uint32_t type, uint64_t bits)
{
	double real;

	memcpy(&real, &bits, sizeof(real));
	/* JSON has no infinity and no NaN. */
	if (type == HYPLET_DOUBLE && !isfinite(real))
		return json_null();
	if (type == HYPLET_DOUBLE)
		return json_real(real);
	if (type == HYPLET_THOUSANDTHS)
		return json_real((double)(int64_t)bits / 1000);
	if (type == HYPLET_READING && reading_name(bits))
		return json_string(reading_name(bits));
	return json_integer((json_int_t)bits);
}

static void set_count(json_t *object, const char *key, uint64_t count)
{
	json_object_set_new(object, key, json_integer((json_int_t)count));
}

json_t *report_text_or_null(const char *text, size_t size)
{
	if (!*text)
		return json_null();
	return report_text(text, size);
}

static json_t *integer_or_null(bool is_known, json_int_t value)
{
	if (!is_known)
		return json_null();
	return json_integer(value);
}

static json_t *hexadecimal(uint64_t value)
{
	return json_sprintf("0x%jx", (uintmax_t)value);
}

json_t *report_date(uint64_t time_ns, int64_t ahead_ns)
{
	/* It is negative if the task is older than a Linux that has no date, and began at 1970. */
	int64_t real_ns = (int64_t)(time_ns - ahead_ns + clock_offset_ns(CLOCK_REALTIME));
	time_t seconds = real_ns / (int64_t)NSEC_PER_SEC;
	struct tm parts;
	char text[64];

	if (!time_ns || !gmtime_r(&seconds, &parts))
		return json_null();
	strftime(text, sizeof(text), "%FT%TZ", &parts);
	return json_string(text);
}

/* A simulated time has no date. */
static json_t *date(uint64_t time_ns, enum runtime runtime, int64_t ahead_ns)
{
	if (runtime == RUNTIME_SIMULATE)
		return json_null();
	return report_date(time_ns, ahead_ns);
}

static json_t *detail_of(const struct hyplet_status *status)
{
	const struct hyplet_place *place = &status->place;
	auto_json json_t *condition = TEXT_OF(place->assertion);

	if (!*place->assertion)
		return json_string(reason_detail(status->fault.reason));
	return json_sprintf("assert(%s) failed", json_string_value(condition));
}

static json_t *encrypted_place_of(const struct hyplet_place *place)
{
	static const __u8 none[sizeof(place->encrypted)];
	char digits[2 * sizeof(place->encrypted) + 1];

	if (!memcmp(place->encrypted, none, sizeof(none)))
		return json_null();
	for (size_t i = 0; i < sizeof(place->encrypted); i++)
		snprintf(digits + 2 * i, 3, "%02x", place->encrypted[i]);
	return json_string(digits);
}

static json_t *fault_of(const struct hyplet_status *status, enum runtime runtime, int64_t ahead_ns)
{
	const struct hyplet_fault *fault = &status->fault;
	const struct hyplet_place *place = &status->place;

	if (!fault->reason)
		return json_null();
	return json_pack("{ss so so sI so so so so so so so}", "reason", reason_name(fault->reason),
			 "detail", detail_of(status), "time",
			 date(fault->time_ns, runtime, ahead_ns), "time_ns",
			 (json_int_t)fault->time_ns, "pc", hexadecimal(fault->pc), "address",
			 hexadecimal(fault->address), "symbol",
			 report_text_or_null(place->symbol, sizeof(place->symbol)), "file",
			 report_text_or_null(place->file, sizeof(place->file)), "line",
			 integer_or_null(place->line != 0, (json_int_t)place->line), "assertion",
			 report_text_or_null(place->assertion, sizeof(place->assertion)),
			 "encrypted_place", encrypted_place_of(place));
}

static void add_variables(json_t *report, const char *key, const char *types_key,
			  const struct hyplet_variables *variables)
{
	json_t *values = json_object(), *types = json_object();

	for (size_t i = 0; i < variables->count && i < HYPLET_MAX_VARIABLES; i++) {
		const struct hyplet_variable *at = &variables->at[i];
		auto_json json_t *name = TEXT_OF(at->name);

		json_object_set_new(values, json_string_value(name),
				    at->is_null ? json_null() : report_value(at->type, at->bits));
		json_object_set_new(types, json_string_value(name),
				    json_string(type_names[at->type % HYPLET_TYPES]));
	}
	json_object_set_new(report, key, values);
	json_object_set_new(report, types_key, types);
}

/* A parameter that a reload has removed only keeps its place. */
static void add_params(json_t *report, const struct hyplet_variables *params)
{
	struct hyplet_variables present = {};

	for (size_t i = 0; i < params->count && i < HYPLET_MAX_VARIABLES; i++)
		if (!params->at[i].is_null)
			present.at[present.count++] = params->at[i];
	add_variables(report, "params", "param_types", &present);
}

static json_t *added_values(const struct hyplet_variables *values)
{
	json_t *names = json_array();

	for (size_t i = 0; i < values->count && i < HYPLET_MAX_VARIABLES; i++)
		if (values->at[i].is_added)
			json_array_append_new(names, TEXT_OF(values->at[i].name));
	return names;
}

/* Only the parameters that have a range or a wire are listed. */
static void add_ranges_and_wires(json_t *report, const struct hyplet_variables *params)
{
	json_t *ranges = json_object(), *wires = json_object();

	for (size_t i = 0; i < params->count && i < HYPLET_MAX_VARIABLES; i++) {
		const struct hyplet_variable *at = &params->at[i];
		auto_json json_t *name = TEXT_OF(at->name);

		if (at->has_range && !at->is_null)
			json_object_set_new(ranges, json_string_value(name),
					    json_pack("{so so}", "least",
						      report_value(at->type, at->least), "most",
						      report_value(at->type, at->most)));
		if (*at->wired_to)
			json_object_set_new(wires, json_string_value(name), TEXT_OF(at->wired_to));
	}
	json_object_set_new(report, "param_ranges", ranges);
	json_object_set_new(report, "wires", wires);
}

static json_t *period_of(const struct hyplet_config *config)
{
	if (!config->period_ns || !config->period_divisor || HYPLET_IS_IDLE_HEAD(config))
		return json_null();
	return json_real((double)config->period_ns / (double)config->period_divisor);
}

/* A simulation's clock starts at 0. In the other runtimes a time of 0 means "not yet". */
static uint64_t elapsed_ns(const struct hyplet_status *status, enum runtime runtime,
			   int64_t ahead_ns)
{
	uint64_t until_ns = status->ended_ns;

	if (runtime != RUNTIME_SIMULATE) {
		if (!status->started_ns)
			return 0;
		if (!until_ns)
			until_ns = clock_ns(CLOCK_MONOTONIC_RAW) + ahead_ns;
	}
	return until_ns > status->started_ns ? until_ns - status->started_ns : 0;
}

static void add_definition(json_t *report, const struct hyplet_config *config)
{
	bool has_hyplet = config->flags & HYPLET_TASK_HAS_HYPLET;

	json_object_set_new(report, "description", TEXT_OF(config->description));
	json_object_set_new(report, "offlet", TEXT_OF(config->offlet));
	json_object_set_new(report, "hyplet", json_boolean(has_hyplet));
	json_object_set_new(report, "trigger",
			    json_string(trigger_names[config->trigger % HYPLET_TRIGGERS]));
	json_object_set_new(report, "period_ns", period_of(config));
	json_object_set_new(report, "budget_ns",
			    integer_or_null(has_hyplet, (json_int_t)config->budget_ns));
	json_object_set_new(report, "grace_ns",
			    integer_or_null(has_hyplet, (json_int_t)config->grace_ns));
	json_object_set_new(report, "origin",
			    report_text_or_null(config->origin, sizeof(config->origin)));
	set_count(report, "fingerprint", config->fingerprint);
}

/* The places in the member's safe_if, from 1, of the conditions that hold */
static json_t *held_by(const struct hyplet_status *status)
{
	json_t *places = json_array();

	for (unsigned int i = 0; i < HYPLET_MAX_CONDITIONS; i++)
		if (status->held_safe >> i & 1)
			json_array_append_new(places, json_integer(i + 1));
	return places;
}

json_t *report_task(const struct hyplet_status *status, enum runtime runtime,
		    const struct machine *machine, uint64_t counter_hz)
{
	return report_task_by_clock(status, runtime, machine, counter_hz, 0);
}

json_t *report_task_by_clock(const struct hyplet_status *status, enum runtime runtime,
			     const struct machine *machine, uint64_t counter_hz, int64_t ahead_ns)
{
	const struct hyplet_config *config = &status->config;
	json_t *report =
		json_pack("{so ss so ss so}", "name", TEXT_OF(config->name), "runtime",
			  HYPLET_IS_ONLINE(config->trigger) ? "online" : runtime_names[runtime],
			  "cpu", integer_or_null(config->cpu >= 0, config->cpu), "state",
			  state_names[status->state % ARRAY_SIZE(state_names)], "started",
			  date(status->started_ns, runtime, ahead_ns));

	set_count(report, "started_ns", status->started_ns);
	set_count(report, "elapsed_ns", elapsed_ns(status, runtime, ahead_ns));
	for (size_t i = 0; i < report_counter_count; i++)
		set_count(report, report_counters[i].name,
			  counter_read(&report_counters[i], status));
	json_object_set_new(report, "fault", fault_of(status, runtime, ahead_ns));
	add_variables(report, "values", "value_types", &status->values);
	json_object_set_new(report, "added_values", added_values(&status->values));
	add_params(report, &status->params);
	add_ranges_and_wires(report, &status->params);
	json_object_set_new(report, "saved_params", json_object()); /* see param_store.h */
	json_object_set_new(report, "held_safe", json_boolean(status->held_safe));
	json_object_set_new(report, "held_by", held_by(status));
	json_object_set_new(report, "feed", report_feed(&status->feed));
	add_definition(report, config);
	json_object_set_new(report, "hyplet_digest",
			    status->digest ? hexadecimal(status->digest) : json_null());
	json_object_set_new(report, "trace", json_boolean(HYPLET_HAS_RECORDER(config)));
	json_object_set_new(report, "injected", json_boolean(status->injected));
	json_object_set_new(report, "board", TEXT_OF(machine->board));
	json_object_set_new(report, "kernel", TEXT_OF(machine->kernel));
	json_object_set_new(report, "machine", TEXT_OF(machine->architecture));
	json_object_set_new(report, "realtime", json_boolean(machine->realtime));
	set_count(report, "counter_hz", counter_hz);
	json_object_set_new(report, "emulated",
			    json_boolean(machine->emulated || runtime == RUNTIME_SIMULATE));
	json_object_set_new(report, "call_ns", report_calls(&status->calls));
	json_object_set_new(report, "worst", report_worst(&status->worst));
	json_object_set_new(report, "lateness_ns", report_lateness(&status->lateness));
	return report;
}

bool report_is_simulated(const json_t *report)
{
	return !strcmp(report_string(report, "runtime"), runtime_names[RUNTIME_SIMULATE]);
}

json_t *report_get(const json_t *report, const char *path)
{
	size_t length = strcspn(path, ".");
	struct text key;
	json_t *value;

	snprintf(key.s, sizeof(key.s), "%.*s", (int)length, path);
	value = json_object_get(report, key.s);
	if (!path[length])
		return value;
	return report_get(value, path + length + 1);
}

const char *report_string(const json_t *report, const char *path)
{
	return report_string_value(report_get(report, path));
}

json_int_t report_integer(const json_t *report, const char *path)
{
	return json_integer_value(report_get(report, path));
}

double report_number(const json_t *report, const char *path)
{
	return json_number_value(report_get(report, path));
}

const char *report_string_value(const json_t *value)
{
	const char *string = json_string_value(value);

	return string ? string : "";
}
