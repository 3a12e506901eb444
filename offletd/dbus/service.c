// SPDX-License-Identifier: MIT
/* The connection to the system bus, the tree of objects on it, and the signals of their changes. */
#include "service.h"

#include "handover.h"
#include "units/kept_outputs.h"

#define RECONNECT_US 200000

static sd_event *loop;
static sd_bus *bus;

static struct text core_path(unsigned int cpu)
{
	struct text path;

	snprintf(path.s, sizeof(path.s), BUS_CORES "/%u", cpu);
	return path;
}

static int find_task(sd_bus *from, const char *path, const char *interface, void *data,
		     void **found, sd_bus_error *error)
{
	auto_free char *name = NULL;

	if (sd_bus_path_decode(path, BUS_TASKS, &name) <= 0)
		return 0;
	*found = task_find_meant(name);
	return *found != NULL;
}

static int find_core(sd_bus *from, const char *path, const char *interface, void *data,
		     void **found, sd_bus_error *error)
{
	unsigned long cpu = strtoul(strrchr(path, '/') + 1, NULL, 10) % HYPLET_MAX_CPUS;

	/* Comparing the paths refuses every other spelling of the number, and any out of range. */
	*found = &core_states[cpu];
	return core_states[cpu] && !strcmp(path, core_path(cpu).s);
}

/* With no memory for a copy the path is left out, since a NULL would end the list. */
static char **add_path(char **end, const char *path)
{
	*end = strdup(path);
	return *end ? end + 1 : end;
}

static int list_objects(sd_bus *from, const char *prefix, void *data, char ***ret,
			sd_bus_error *error)
{
	size_t count = 0;
	char **paths;

	for (const struct task *task = tasks; task; task = task->next)
		count++;
	paths = calloc(count + HYPLET_MAX_CPUS + 1, sizeof(*paths));
	if (!paths)
		return -ENOMEM;
	*ret = paths;
	for (const struct task *task = tasks; task; task = task->next)
		paths = add_path(paths, bus_task_path(task->name).s);
	for (unsigned int cpu = 0; cpu < HYPLET_MAX_CPUS; cpu++)
		if (core_states[cpu])
			paths = add_path(paths, core_path(cpu).s);
	return 0;
}

void service_announce_task(struct task *task, enum task_event event)
{
	struct text path = bus_task_path(task->name);

	handovers_end_started();
	if (!bus)
		return;
	if (event == TASK_REMOVED) {
		sd_bus_emit_interfaces_removed(bus, path.s, BUS_TASK, NULL);
		return;
	}
	if (event == TASK_ADDED)
		sd_bus_emit_interfaces_added(bus, path.s, BUS_TASK, NULL);
	else
		sd_bus_emit_properties_changed(bus, path.s, BUS_TASK, "State", NULL);
	sd_bus_emit_signal(bus, path.s, BUS_TASK, "StateChanged", "s", state_names[task->state]);
}

void service_announce_core(unsigned int cpu, enum hyplet_core_state before)
{
	if (!bus)
		return;
	if (before == HYPLET_CORE_LINUX)
		sd_bus_emit_interfaces_added(bus, core_path(cpu).s, BUS_CORE, NULL);
	else if (core_states[cpu] == HYPLET_CORE_LINUX)
		sd_bus_emit_interfaces_removed(bus, core_path(cpu).s, BUS_CORE, NULL);
	else
		sd_bus_emit_properties_changed(bus, core_path(cpu).s, BUS_CORE, "State", NULL);
}

void service_announce_partition(void)
{
	if (bus)
		sd_bus_emit_properties_changed(bus, BUS_PATH, BUS_MANAGER, "Partition", NULL);
}

static void keep_and_signal(struct task *task, const char *line)
{
	const char *kept = task_add_print(task, line);

	if (bus)
		sd_bus_emit_signal(bus, bus_task_path(task->name).s, BUS_TASK, "Printed", "ts",
				   task->print_count - 1, kept ? kept : "");
}

/* A circuit's log has all its members' lines, each after its member's name. */
void service_add_print(struct task *task, const char *line)
{
	struct task *head = task_head(task);
	struct text labelled;

	keep_and_signal(task, line);
	if (head == task)
		return;
	snprintf(labelled.s, sizeof(labelled.s), "%s: %s", task_short_name(task), line);
	keep_and_signal(head, labelled.s);
}

/*
 * The bus limits how many replies one client may wait for, but not how many calls it may send
 * without waiting. Dropping such calls from strangers keeps a flood from queueing up work.
 */
static int drop_unanswerable(sd_bus_message *message, void *data, sd_bus_error *error)
{
	return sd_bus_message_is_method_call(message, NULL, NULL) > 0 &&
	       !sd_bus_message_get_expect_reply(message) && access_check(message);
}

static int connect_bus(void);

static int on_retry(sd_event_source *source, uint64_t now, void *data)
{
	if (connect_bus())
		sd_event_add_time_relative(loop, NULL, CLOCK_MONOTONIC, RECONNECT_US, 1, on_retry,
					   NULL);
	return 0;
}

static int on_disconnected(sd_bus_message *message, void *data, sd_bus_error *error)
{
	sd_event_add_time_relative(loop, NULL, CLOCK_MONOTONIC, RECONNECT_US, 1, on_retry, NULL);
	return 0;
}

static int serve_objects(void)
{
	if (sd_bus_add_object_manager(bus, NULL, BUS_PATH) < 0 ||
	    sd_bus_add_object_vtable(bus, NULL, BUS_PATH, BUS_MANAGER, manager_vtable, NULL) < 0 ||
	    sd_bus_add_fallback_vtable(bus, NULL, BUS_TASKS, BUS_TASK, task_vtable(), find_task,
				       NULL) < 0 ||
	    sd_bus_add_fallback_vtable(bus, NULL, BUS_CORES, BUS_CORE, core_vtable, find_core,
				       NULL) < 0 ||
	    sd_bus_add_node_enumerator(bus, NULL, BUS_PATH, list_objects, NULL) < 0 ||
	    sd_bus_add_filter(bus, NULL, drop_unanswerable, NULL) < 0 ||
	    sd_bus_match_signal(bus, NULL, NULL, "/org/freedesktop/DBus/Local",
				"org.freedesktop.DBus.Local", "Disconnected", on_disconnected,
				NULL) < 0 ||
	    sd_bus_attach_event(bus, loop, SD_EVENT_PRIORITY_NORMAL) < 0)
		return fail(-EIO, "can't serve objects on the system bus");
	return 0;
}

static int connect_bus(void)
{
	int err;

	service_stop();
	access_forget();
	err = sd_bus_open_system(&bus);
	if (err < 0)
		return fail(err, "can't reach the system bus: %s; start dbus", strerror(-err));
	err = serve_objects();
	if (err)
		return err;
	err = kept_outputs_watch(bus);
	if (err)
		return err;
	err = sd_bus_request_name(bus, BUS_NAME, 0);
	if (err == -EEXIST)
		return fail(err, "another offletd is running; stop it first");
	if (err < 0)
		return fail(err,
			    "can't own " BUS_NAME
			    ": %s; run as root, with the bus policy installed",
			    strerror(-err));
	return 0;
}

int service_start(sd_event *event)
{
	loop = event;
	return connect_bus();
}

void service_stop(void)
{
	bus = sd_bus_flush_close_unref(bus);
}
