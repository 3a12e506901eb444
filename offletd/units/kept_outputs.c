// SPDX-License-Identifier: MIT
/* When a job of an offlet@ unit ends, releases the outputs that no coming run will take over. */
#include "kept_outputs.h"

#include <systemd/sd-daemon.h>

#include "common/systemd/unit_list.h"
#include "cores/cores.h"

void kept_outputs_release(const struct task *task)
{
	const struct task *head = task_head(task);

	if (head->state == HYPLET_STOPPED && !task_is_in_partition(head))
		head->ops->release_outputs(head);
}

/* A restart becomes a start once the old run has ended. */
static bool is_about_to_start(const struct task *task, sd_bus_message *list)
{
	struct listed_unit unit;

	unit_list_rewind(list);
	while (unit_list_next(list, &unit))
		if (!strcmp(unit.task, task->name) &&
		    (!strcmp(unit.job_type, "restart") || !strcmp(unit.job_type, "start")))
			return true;
	return false;
}

static bool ended_before(const struct task *task, uint64_t time_ns)
{
	static struct hyplet_status status;

	return !task_status(task, &status) && status.ended_ns < time_ns;
}

/*
 * @data is the time at which systemd was asked for the list. A task that stopped later than that is
 * left alone, since it may belong to a restart that the list doesn't show.
 */
static int on_list(sd_bus_message *list, void *data, sd_bus_error *error)
{
	uint64_t asked_ns = (uintptr_t)data;

	if (sd_bus_message_is_method_error(list, NULL))
		return 0;
	sync_tasks_and_cores();
	/* A circuit's unit has the name of its head, so members are passed over. */
	for (const struct task *task = tasks; task; task = task->next)
		if (!task->part && task->state == HYPLET_STOPPED &&
		    !is_about_to_start(task, list) && ended_before(task, asked_ns))
			kept_outputs_release(task);
	/* The requests above opened the module, and this closes it again if it is idle. */
	sync_tasks_and_cores();
	return 0;
}

static int check_kept_outputs(sd_bus *bus)
{
	return unit_list_ask(bus, on_list, (void *)(uintptr_t)clock_ns(CLOCK_MONOTONIC_RAW));
}

static int on_job_removed(sd_bus_message *message, void *data, sd_bus_error *error)
{
	const char *unit;

	if (sd_bus_message_read(message, "uos", NULL, NULL, &unit) > 0 &&
	    !strncmp(unit, UNIT_PREFIX, strlen(UNIT_PREFIX)))
		check_kept_outputs(sd_bus_message_get_bus(message));
	return 0;
}

int kept_outputs_watch(sd_bus *bus)
{
	if (sd_booted() <= 0)
		return 0;
	if (sd_bus_match_signal(bus, NULL, SYSTEMD_MANAGER, "JobRemoved", on_job_removed, NULL) <
		    0 ||
	    sd_bus_call_method_async(bus, NULL, SYSTEMD_MANAGER, "Subscribe", NULL, NULL, "") < 0)
		return fail(-EIO, "can't listen to systemd on the system bus");
	return check_kept_outputs(bus);
}
