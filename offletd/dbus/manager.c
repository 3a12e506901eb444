// SPDX-License-Identifier: MIT
/* The interface org.offlet.Offlet1.Manager, less the methods that only thread tasks call. */
#include "cores/core_tasks.h"
#include "tasks/create.h"
#include "common/report/param_store.h"
#include "common/taskfile/taskfile.h"
#include "handover.h"
#include "module/module.h"
#include "partition/partition_tasks.h"
#include "service.h"
#include "tasks/save_params.h"
#include "units/stop.h"
#include "units/units.h"
#include "module/upgrade.h"

/*
 * Writes @report and frees it. A histogram takes much memory as a tree, so only one is held at
 * once.
 */
static void put_report(FILE *stream, json_t *report, const char **separator)
{
	if (!report)
		return;
	fputs(*separator, stream);
	json_dumpf(report, stream, JSON_FLAGS | JSON_ENCODE_ANY);
	json_decref(report);
	*separator = ",";
}

static void put_status(FILE *stream, bool all)
{
	const char *separator = "";

	fputs("{\"tasks\":[", stream);
	for (const struct task *task = tasks; task; task = task->next) {
		json_t *report;

		/* A member's report is inside that of its circuit. */
		if (task->part)
			continue;
		if ((all || task->state != HYPLET_STOPPED) && !task_report(task, &report))
			put_report(stream, report, &separator);
	}
	fputs("],\"cores\":[", stream);
	separator = "";
	for (unsigned int cpu = 0; cpu < HYPLET_MAX_CPUS; cpu++)
		if (core_states[cpu])
			put_report(stream, core_report(cpu), &separator);
	separator = "],\"thread_cores\":";
	put_report(stream, thread_cores_report(), &separator);
	separator = ",\"partition\":";
	put_report(stream, partition_summary(), &separator);
	separator = ",\"saved\":";
	put_report(stream, param_store_list(), &separator);
	fprintf(stream, ",\"module_outdated\":%s}", module_is_outdated() ? "true" : "false");
}

HANDLER(status)
{
	auto_free char *text = NULL;
	int all, err = sd_bus_message_read(call, "b", &all);
	FILE *stream;
	size_t size;

	if (err < 0)
		return err;
	stream = open_memstream(&text, &size);
	if (!stream)
		return -ENOMEM;
	partition_refresh();
	sync_tasks_and_cores();
	put_status(stream, all);
	if (fclose(stream))
		return -ENOMEM;
	return sd_bus_reply_method_return(call, "s", text);
}

HANDLER(get_task)
{
	const struct task *task;
	const char *name;
	int err = sd_bus_message_read(call, "s", &name);

	if (err < 0)
		return err;
	task = task_find_meant(name);
	if (!task)
		return reply_done(call, error,
				  fail(-ESRCH,
				       "there is no task '%s'; `offletctl status --all` lists them",
				       name));
	return sd_bus_reply_method_return(call, "o", bus_task_path(task->name).s);
}

/* Unlike CreateNamedTask this is not told where the file really is, so its path is the origin. */
HANDLER(create_task)
{
	struct task_source source = {};
	int err = sd_bus_message_read(call, "ss", &source.path, &source.text);
	char name[HYPLET_NAME_SIZE];

	if (err < 0)
		return err;
	err = access_check_and_sync(call);
	if (err)
		return reply_done(call, error, err);
	task_name_from_path(source.path, name);
	source.name = name;
	source.origin = source.path;
	return reply_descriptor(call, error, sync_after(create_from_file(&source)));
}

static int read_hyplet_facts(sd_bus_message *call, struct task_source *source)
{
	uint64_t budget_ns;
	uint32_t flags;

	sd_bus_message_enter_container(call, 'a', "(tu)");
	while (sd_bus_message_read(call, "(tu)", &budget_ns, &flags) > 0) {
		if (source->fact_count == HYPLET_MAX_PARTS)
			return fail(-EINVAL,
				    "the call describes over %d hyplets; send one for each part",
				    HYPLET_MAX_PARTS);
		source->facts[source->fact_count++] =
			(struct hyplet_facts){ .budget_ns = budget_ns, .flags = flags };
	}
	return 0;
}

HANDLER(create_named_task)
{
	struct handover *handover cleanup(handover_free_p) = NULL;
	struct task_source source = {};
	uint32_t abi;
	int fd, err = sd_bus_message_read(call, "ussss", &abi, &source.name, &source.origin,
					  &source.path, &source.text);

	if (err < 0)
		return err;
	err = upgrade_check_offletctl(abi);
	if (!err)
		err = read_hyplet_facts(call, &source);
	if (!err)
		err = access_check_and_sync(call);
	if (!err)
		err = handover_new(call, &handover);
	if (err)
		return reply_done(call, error, err);
	fd = sync_after(create_from_file(&source));
	if (fd >= 0)
		handover_begin(take(handover), fd);
	return reply_descriptor(call, error, fd);
}

HANDLER(create_embedded_task)
{
	struct hyplet_config config;
	const void *bytes;
	uint32_t abi;
	size_t size;
	int err = sd_bus_message_read(call, "u", &abi);

	if (err >= 0)
		err = sd_bus_message_read_array(call, 'y', &bytes, &size);
	if (err < 0)
		return err;
	err = upgrade_read_config(abi, bytes, size, &config);
	if (!err)
		err = access_check_and_sync(call);
	if (!err)
		err = sync_after(upgrade_prepare(abi));
	if (err)
		return reply_done(call, error, err);
	return reply_descriptor(call, error,
				sync_after(create_embedded(&config, access_caller_pid(call))));
}

HANDLER(sync_now)
{
	return reply_done(call, error, access_check_and_sync(call));
}

/*
 * Reads the argument that names a task, and checks that the caller may give orders. An order for a
 * member goes to its circuit.
 */
static int read_task_word(sd_bus_message *call, struct text *word)
{
	const char *typed;
	int err;

	if (sd_bus_message_read(call, "s", &typed) <= 0)
		return fail(-EINVAL, "give a task's name");
	err = access_check(call);
	if (err)
		return err;
	*word = task_word_for_whole(typed);
	return 0;
}

/* Passes the call on to units.c, which replies once systemd has. */
static int order_unit(sd_bus_message *call, sd_bus_error *error, enum unit_verb verb,
		      const char *word)
{
	int err = unit_order(call, verb, word);

	if (err)
		return reply_done(call, error, err);
	/* A positive result tells sd-bus that the call is handled, though it has no reply yet. */
	return 1;
}

static int start_or_restart(sd_bus_message *call, sd_bus_error *error, enum unit_verb verb)
{
	struct text word;
	int err = read_task_word(call, &word);

	if (err)
		return reply_done(call, error, err);
	return order_unit(call, error, verb, word.s);
}

HANDLER(start_task)
{
	return start_or_restart(call, error, UNIT_START);
}

HANDLER(restart_task)
{
	return start_or_restart(call, error, UNIT_RESTART);
}

HANDLER(stop_task)
{
	struct text word;
	int err = read_task_word(call, &word);

	if (!err)
		err = stop_outputs_first(word.s);
	if (err)
		return reply_done(call, error, err);
	return order_unit(call, error, UNIT_STOP, word.s);
}

HANDLER(reset_task)
{
	struct text word;
	int err = sync_after(read_task_word(call, &word));

	if (err)
		return reply_done(call, error, err);
	return order_unit(call, error, UNIT_RESET, word.s);
}

static void free_strings(char **strings)
{
	for (char **at = strings; *at; at++)
		free(*at);
	free(strings);
}

DEFINE_CLEANUP(char **, free_strings)

HANDLER(drop_saved)
{
	char **keys cleanup(free_strings_p) = NULL;
	const char *word;
	int err = sd_bus_message_read(call, "s", &word);

	if (err >= 0)
		err = sd_bus_message_read_strv(call, &keys);
	if (err < 0)
		return err;
	err = access_check(call);
	if (!err)
		err = saved_params_drop(word, keys);
	return reply_done(call, error, err);
}

HANDLER(hold_core)
{
	uint32_t cpu;
	int err = sd_bus_message_read(call, "u", &cpu);

	if (err < 0)
		return err;
	err = access_check_and_sync(call);
	if (!err)
		err = sync_after(core_hold(cpu, HYPLET_CORE_KEEP));
	return reply_done(call, error, err);
}

HANDLER(release_core)
{
	uint32_t cpu;
	int err = sd_bus_message_read(call, "u", &cpu);

	if (err < 0)
		return err;
	err = access_check_and_sync(call);
	if (!err)
		err = sync_after(core_release(cpu));
	if (err)
		return reply_done(call, error, err);
	return sd_bus_reply_method_return(call, "b", core_states[cpu] == HYPLET_CORE_LINUX);
}

static int get_property(sd_bus *bus, const char *path, const char *interface, const char *property,
			sd_bus_message *reply, void *data, sd_bus_error *error)
{
	if (!strcmp(property, "Version"))
		return sd_bus_message_append(reply, "s", OFFLET_VERSION);
	return sd_bus_message_append(reply, "b", module_is_outdated());
}

static int get_partition(sd_bus *bus, const char *path, const char *interface, const char *property,
			 sd_bus_message *reply, void *data, sd_bus_error *error)
{
	auto_json json_t *summary = partition_summary();

	return append_members(reply, summary);
}

const sd_bus_vtable manager_vtable[] = {
	SD_BUS_VTABLE_START(0),
	SD_BUS_PROPERTY("Version", "s", get_property, 0, SD_BUS_VTABLE_PROPERTY_CONST),
	SD_BUS_PROPERTY("ModuleOutdated", "b", get_property, 0, 0),
	SD_BUS_PROPERTY("Partition", "a{sv}", get_partition, 0,
			SD_BUS_VTABLE_PROPERTY_EMITS_CHANGE),
	SD_BUS_METHOD_WITH_ARGS("Status", SD_BUS_ARGS("b", all), SD_BUS_RESULT("s", json), status,
				ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("GetTask", SD_BUS_ARGS("s", name), SD_BUS_RESULT("o", task),
				get_task, ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("StartTask", SD_BUS_ARGS("s", name), SD_BUS_RESULT("o", job),
				start_task, ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("StopTask", SD_BUS_ARGS("s", name), SD_BUS_RESULT("o", job),
				stop_task, ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("RestartTask", SD_BUS_ARGS("s", name), SD_BUS_RESULT("o", job),
				restart_task, ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("ResetTask", SD_BUS_ARGS("s", name), SD_BUS_NO_RESULT, reset_task,
				ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("DropSaved", SD_BUS_ARGS("s", name, "as", keys), SD_BUS_NO_RESULT,
				drop_saved, ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("HoldCore", SD_BUS_ARGS("u", cpu), SD_BUS_NO_RESULT, hold_core,
				ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("ReleaseCore", SD_BUS_ARGS("u", cpu), SD_BUS_RESULT("b", returned),
				release_core, ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("Settle", SD_BUS_NO_ARGS, SD_BUS_NO_RESULT, sync_now, ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("CreateTask", SD_BUS_ARGS("s", path, "s", text),
				SD_BUS_RESULT("h", task), create_task, ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("CreateNamedTask",
				SD_BUS_ARGS("u", abi, "s", name, "s", origin, "s", path, "s", text,
					    "a(tu)", hyplets),
				SD_BUS_RESULT("h", task), create_named_task, ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("CreateEmbeddedTask", SD_BUS_ARGS("u", abi, "ay", config),
				SD_BUS_RESULT("h", task), create_embedded_task, ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("RegisterThreadTask", SD_BUS_ARGS("h", socket, "h", memory),
				SD_BUS_NO_RESULT, register_thread_task, ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("PrepareThreadTask", SD_BUS_ARGS("u", protocol, "h", memory),
				SD_BUS_RESULT("a(us)", cores, "b", failed, "ah", locker),
				prepare_thread_task, ANY_CALLER),
	SD_BUS_METHOD_WITH_ARGS("AttachThreadTask",
				SD_BUS_ARGS("u", protocol, "h", socket, "h", memory, "h", locker),
				SD_BUS_NO_RESULT, attach_thread_task, ANY_CALLER),
	SD_BUS_VTABLE_END,
};
