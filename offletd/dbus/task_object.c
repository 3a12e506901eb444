// SPDX-License-Identifier: MIT
/* The interface org.offlet.Offlet1.Task. Each handler's @data is the struct task. */
#include <ctype.h>

#include "service.h"
#include "common/client/staged_set.h"
#include "common/report/counters.h"
#include "tasks/describe.h"
#include "tasks/save_params.h"
#include "tasks/task_feed.h"
#include "tasks/task_traces.h"
#include "module/upgrade.h"

HANDLER(report)
{
	auto_json json_t *json = NULL;
	int err = task_report(data, &json);

	if (err)
		return reply_done(call, error, err);
	return reply_json(call, json);
}

/* Turns a number of any D-Bus type into text, which is then parsed as the parameter's own type. */
static int read_variant(sd_bus_message *call, struct text *text)
{
	const char *type = "", *string = NULL;
	int64_t integer = 0;
	int32_t small = 0;
	double real = 0;

	sd_bus_message_peek_type(call, NULL, &type);
	if (*type == 's' && sd_bus_message_read(call, "v", type, &string) > 0)
		COPY_TEXT(text->s, string);
	else if (*type == 'd' && sd_bus_message_read(call, "v", type, &real) > 0)
		*text = text_double(real);
	else if ((*type == 'x' || *type == 't') &&
		 sd_bus_message_read(call, "v", type, &integer) > 0)
		snprintf(text->s, sizeof(text->s), *type == 'x' ? "%jd" : "%ju", (intmax_t)integer);
	else if ((*type == 'i' || *type == 'u') && sd_bus_message_read(call, "v", type, &small) > 0)
		snprintf(text->s, sizeof(text->s), *type == 'i' ? "%d" : "%u", small);
	else
		return fail(
			-EINVAL,
			"a parameter's value is a number; send one of the types x, t, i, u, d or s");
	return 0;
}

static int read_params(sd_bus_message *call, struct staged_set *staged)
{
	const char *name;

	sd_bus_message_enter_container(call, 'a', "{sv}");
	while (sd_bus_message_enter_container(call, 'e', "sv") > 0 &&
	       sd_bus_message_read(call, "s", &name) > 0) {
		struct text value;
		int err = read_variant(call, &value);

		if (err)
			return err;
		err = staged_set_add(staged, name, value.s);
		if (err)
			return err;
		sd_bus_message_exit_container(call);
	}
	return 0;
}

static int stage(sd_bus_message *call, const struct task *task, struct staged_set *staged)
{
	int err = access_check(call);

	if (!err)
		err = task_describe(task, &staged->run);
	if (err)
		return err;
	return read_params(call, staged);
}

HANDLER(set)
{
	struct staged_set staged = {};
	int err = stage(call, data, &staged);

	if (!err)
		err = task_set(data, &staged.set);
	return reply_done(call, error, err);
}

HANDLER(set_and_save)
{
	struct staged_set staged = {};
	int err = stage(call, data, &staged);

	if (!err)
		err = task_set_and_save(data, &staged);
	return reply_done(call, error, err);
}

HANDLER(reset_stats)
{
	int err = access_check(call);

	if (!err)
		err = task_clear_stats(data);
	return reply_done(call, error, err);
}

HANDLER(watch)
{
	int err = access_check(call);

	if (err)
		return reply_done(call, error, err);
	return reply_descriptor(call, error, task_watch(data));
}

HANDLER(open_feed)
{
	int err = access_check(call);

	if (err)
		return reply_done(call, error, err);
	return reply_descriptor(call, error, task_open_feed(data));
}

/* The answer is a struct hyplet_trace, of about 200KiB at most. */
HANDLER(send_trace)
{
	auto_message sd_bus_message *reply = NULL;
	auto_free struct hyplet_trace *trace = NULL;
	int wants_worst = false;
	uint32_t abi = 0;
	int err = access_check(call);

	sd_bus_message_read(call, "ub", &abi, &wants_worst);
	if (!err)
		err = upgrade_check_offletctl(abi);
	if (!err)
		err = task_find_trace(
			data, wants_worst ? HYPLET_TRACE_WORST : HYPLET_TRACE_FAILURE_OR_WORST,
			&trace);
	if (err)
		return reply_done(call, error, err);
	err = sd_bus_message_new_method_return(call, &reply);
	if (err >= 0)
		err = sd_bus_message_append_array(reply, 'y', trace, trace_bytes(trace));
	if (err < 0)
		return err;
	return sd_bus_send(NULL, reply, NULL);
}

/* Ends @reply with the lines that are still kept, from number @first on, and sends it. */
static int send_with_prints(sd_bus_message *reply, const struct task *task, uint64_t first)
{
	int err;

	if (task->print_count > KEPT_PRINTS && first < task->print_count - KEPT_PRINTS)
		first = task->print_count - KEPT_PRINTS;
	sd_bus_message_open_container(reply, 'a', "(ts)");
	for (uint64_t i = first; i < task->print_count; i++) {
		const char *line = task->prints[i % KEPT_PRINTS];

		sd_bus_message_append(reply, "(ts)", i, line ? line : "");
	}
	err = sd_bus_message_close_container(reply);
	if (err < 0)
		return err;
	return sd_bus_send(NULL, reply, NULL);
}

HANDLER(prints)
{
	auto_message sd_bus_message *reply = NULL;
	int err = access_check(call);

	if (err)
		return reply_done(call, error, err);
	err = sd_bus_message_new_method_return(call, &reply);
	if (err < 0)
		return err;
	return send_with_prints(reply, data, 0);
}

HANDLER(prints_from)
{
	auto_message sd_bus_message *reply = NULL;
	const struct task *task = data;
	uint64_t first;
	int err = sd_bus_message_read(call, "t", &first);

	if (err < 0)
		return err;
	err = access_check(call);
	if (err)
		return reply_done(call, error, err);
	err = sd_bus_message_new_method_return(call, &reply);
	if (err < 0)
		return err;
	sd_bus_message_append(reply, "st", state_names[task->state], task->print_count);
	return send_with_prints(reply, task, first);
}

HANDLER(add_prints)
{
	int err = access_check(call);
	const char *line;

	sd_bus_message_enter_container(call, 'a', "s");
	for (int i = 0; !err && i < KEPT_PRINTS && sd_bus_message_read(call, "s", &line) > 0; i++)
		service_add_print(data, line);
	return reply_done(call, error, err);
}

/*
 * sd-bus calls this once for each property of a GetAll. The report is kept for one turn of the
 * event loop, so that it is made only once and the properties in a reply agree with one another.
 */
static int get_property(sd_bus *bus, const char *path, const char *interface, const char *property,
			sd_bus_message *reply, void *data, sd_bus_error *error)
{
	static json_t *cached;
	static uint64_t cached_iteration;
	const struct task *task = data;
	uint64_t iteration = 0;

	sd_event_get_iteration(sd_bus_get_event(bus), &iteration);
	if (iteration != cached_iteration ||
	    strcmp(report_string(cached, "name"), task->name) != 0 ||
	    strcmp(report_string(cached, "state"), state_names[task->state]) != 0) {
		json_decref(take(cached));
		cached_iteration = iteration;
		task_report(task, &cached);
	}
	return append_property(reply, task_vtable(), property, cached);
}

/* The objects of a circuit's members, in the order of its file. Any other task has none. */
static int get_members(sd_bus *bus, const char *path, const char *interface, const char *property,
		       sd_bus_message *reply, void *data, sd_bus_error *error)
{
	struct task *parts[HYPLET_MAX_PARTS];
	int count = task_is_head(data) ? task_parts(data, parts) : 0;
	int err = sd_bus_message_open_container(reply, 'a', "o");

	for (int part = 1; err >= 0 && part < count; part++)
		err = sd_bus_message_append(reply, "o", bus_task_path(parts[part]->name).s);
	if (err < 0)
		return err;
	return sd_bus_message_close_container(reply);
}

/* A property that has the value of the report's key of the same name. */
#define MIRROR(name, type) SD_BUS_PROPERTY(name, type, get_property, 0, 0)

static const sd_bus_vtable before_counters[] = {
	SD_BUS_VTABLE_START(0),
	SD_BUS_PROPERTY("Name", "s", get_property, 0, SD_BUS_VTABLE_PROPERTY_CONST),
	SD_BUS_PROPERTY("State", "s", get_property, 0, SD_BUS_VTABLE_PROPERTY_EMITS_CHANGE),
	MIRROR("Description", "s"),
	MIRROR("Runtime", "s"),
	MIRROR("Cpu", "i"),
	MIRROR("Hart", "i"),
	MIRROR("Started", "s"),
	MIRROR("Injected", "b"),
	SD_BUS_PROPERTY("Members", "ao", get_members, 0, 0),
};

static const sd_bus_vtable after_counters[] = {
	MIRROR("Fault", "a{sv}"),
	MIRROR("Values", "a{sv}"),
	MIRROR("Params", "a{sv}"),
	MIRROR("SavedParams", "a{sv}"),
	MIRROR("Feed", "a{sv}"),
	MIRROR("LatenessNs", "a{sv}"),
	MIRROR("CallNs", "a{sv}"),
	MIRROR("Worst", "aa{sv}"),
	SD_BUS_METHOD_WITH_ARGS("Report", SD_BUS_NO_ARGS, SD_BUS_RESULT("s", json), report,
				ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("Set", SD_BUS_ARGS("a{sv}", params), SD_BUS_NO_RESULT, set,
				ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("SetAndSave", SD_BUS_ARGS("a{sv}", params), SD_BUS_NO_RESULT,
				set_and_save, ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("ResetStats", SD_BUS_NO_ARGS, SD_BUS_NO_RESULT, reset_stats,
				ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("Watch", SD_BUS_NO_ARGS, SD_BUS_RESULT("h", rings), watch,
				ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("Trace", SD_BUS_ARGS("u", abi, "b", worst),
				SD_BUS_RESULT("ay", trace), send_trace, ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("OpenFeed", SD_BUS_NO_ARGS, SD_BUS_RESULT("h", sender), open_feed,
				ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("Describe", SD_BUS_ARGS("u", protocol, "t", run),
				SD_BUS_RESULT("ah", lifeline, "ay", description),
				describe_to_client, ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("Connect", SD_BUS_ARGS("u", protocol, "t", run),
				SD_BUS_RESULT("ah", descriptors), connect_client, ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("Prints", SD_BUS_NO_ARGS, SD_BUS_RESULT("a(ts)", lines), prints,
				ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("PrintsFrom", SD_BUS_ARGS("t", first),
				SD_BUS_RESULT("s", state, "t", count, "a(ts)", lines), prints_from,
				ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("AddPrints", SD_BUS_ARGS("as", lines), SD_BUS_NO_RESULT, add_prints,
				ANY_CALLER),
	SD_BUS_SIGNAL_WITH_ARGS("StateChanged", SD_BUS_ARGS("s", state), 0),
	SD_BUS_SIGNAL_WITH_ARGS("Printed", SD_BUS_ARGS("t", number, "s", line), 0),
	SD_BUS_VTABLE_END,
};

/* Turns "max_gap_ns" into "MaxGapNs". append_property() makes the opposite change. */
static void property_name(const char *key, char name[PROPERTY_NAME_SIZE])
{
	size_t length = 0;

	for (const char *at = key; *at && length < PROPERTY_NAME_SIZE - 1; at++) {
		if (at == key || at[-1] == '_')
			name[length++] = (char)toupper((unsigned char)*at);
		else if (*at != '_')
			name[length++] = *at;
	}
	name[length] = '\0';
}

const sd_bus_vtable *task_vtable(void)
{
	static sd_bus_vtable
		vtable[ARRAY_SIZE(before_counters) + MOST_COUNTERS + ARRAY_SIZE(after_counters)];
	static char names[MOST_COUNTERS][PROPERTY_NAME_SIZE];
	static bool is_made;
	sd_bus_vtable *next = vtable + ARRAY_SIZE(before_counters);

	if (is_made)
		return vtable;
	memcpy(vtable, before_counters, sizeof(before_counters));
	for (size_t i = 0; i < report_counter_count; i++) {
		property_name(report_counters[i].name, names[i]);
		*next++ = (sd_bus_vtable)MIRROR(names[i], "t");
	}
	memcpy(next, after_counters, sizeof(after_counters));
	is_made = true;
	return vtable;
}
