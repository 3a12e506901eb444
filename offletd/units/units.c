// SPDX-License-Identifier: MIT
/* An order lists the units, plans its steps, and sends each when the last has been answered. */
#include "units.h"

#include <systemd/sd-daemon.h>

#include "dbus/service.h"
#include "stop.h"
#include "unit_list.h"

enum action { START, RESTART, STOP, THAW, TERMINATE, RESET_FAILED };

struct step {
	struct step *next;
	enum action action;
	char unit[];
};

struct order {
	sd_bus_message *call;
	enum unit_verb verb;
	const char *word; /* in `call` */
	char path[PATH_MAX]; /* of the installed task file, or "" */
	struct step *steps;
	struct text job;
	int err; /* of the planning */
};

static void drop_step(struct order *order)
{
	struct step *step = order->steps;

	order->steps = step->next;
	free(step);
}

static void add_step(struct order *order, enum action action, const char *unit)
{
	struct step *step = calloc(1, sizeof(*step) + strlen(unit) + 1), **link = &order->steps;

	if (!step) {
		order->err = fail_memory();
		return;
	}
	step->action = action;
	strcpy(step->unit, unit);
	while (*link)
		link = &(*link)->next;
	*link = step;
}

/* The unit's process may have made its task since the first try, while systemd was being told. */
static int finish_stop(struct order *order)
{
	int err = stop_outputs_first(order->word);

	if (err)
		return err;
	sync_tasks_and_cores();
	if (service_find_task(order->word) || strcmp(order->job.s, "/") != 0)
		return 0;
	return taskfile_find(order->word, order->path);
}

static void finish(struct order *order, int err)
{
	auto_bus_error sd_bus_error error = SD_BUS_ERROR_NULL;

	if (!err && order->verb == UNIT_STOP)
		err = finish_stop(order);
	if (err) {
		bus_error_from_failure(&error, err);
		sd_bus_reply_method_error(order->call, &error);
	} else if (order->verb == UNIT_RESET) {
		sd_bus_reply_method_return(order->call, "");
	} else {
		sd_bus_reply_method_return(order->call, "o", order->job.s);
	}
	while (order->steps)
		drop_step(order);
	sd_bus_message_unref(order->call);
	free(order);
}

static int check_systemd_reply(sd_bus_message *reply)
{
	const sd_bus_error *error = sd_bus_message_get_error(reply);

	if (!error)
		return 0;
	return fail(-EIO, "systemd refused: %s", error->message ? error->message : error->name);
}

static int on_step_done(sd_bus_message *reply, void *data, sd_bus_error *error);

static int send_step(struct order *order)
{
	static const char *const methods[] = {
		[START] = "StartUnit",	  [RESTART] = "RestartUnit",
		[STOP] = "StopUnit",	  [THAW] = "ThawUnit",
		[TERMINATE] = "KillUnit", [RESET_FAILED] = "ResetFailedUnit",
	};
	sd_bus *bus = sd_bus_message_get_bus(order->call);
	auto_message sd_bus_message *call = NULL;
	const struct step *step = order->steps;
	int err =
		sd_bus_message_new_method_call(bus, &call, SYSTEMD_MANAGER, methods[step->action]);

	if (err >= 0)
		err = sd_bus_message_append(call, "s", step->unit);
	if (err >= 0 && (step->action == START || step->action == RESTART || step->action == STOP))
		err = sd_bus_message_append(call, "s", "replace");
	if (err >= 0 && step->action == TERMINATE)
		err = sd_bus_message_append(call, "si", "main", SIGTERM);
	if (err >= 0)
		err = sd_bus_call_async(bus, NULL, call, on_step_done, order, 0);
	return err < 0 ? fail(-EIO, "can't call systemd: %s", strerror(-err)) : 0;
}

static void send_step_or_finish(struct order *order, int err)
{
	if (!err && order->steps)
		err = send_step(order);
	if (err || !order->steps)
		finish(order, err);
}

/* Only a step that makes a job has to succeed. The others fail when there is nothing to do. */
static int on_step_done(sd_bus_message *reply, void *data, sd_bus_error *error)
{
	struct order *order = data;
	enum action action = order->steps->action;
	const char *job;
	int err = 0;

	if (action == START || action == RESTART || action == STOP)
		err = check_systemd_reply(reply);
	if (!err && sd_bus_message_has_signature(reply, "o") &&
	    sd_bus_message_read(reply, "o", &job) > 0)
		COPY_TEXT(order->job.s, job);
	drop_step(order);
	send_step_or_finish(order, err);
	return 0;
}

static struct text usual_unit(const struct order *order)
{
	char instance[TASKFILE_INSTANCE_SIZE];
	struct text unit;

	taskfile_instance(order->path, instance);
	snprintf(unit.s, sizeof(unit.s), UNIT_PREFIX "%s" UNIT_SUFFIX, instance);
	return unit;
}

static bool is_in_use(const struct listed_unit *unit)
{
	return *unit->job_type ||
	       (strcmp(unit->state, "inactive") != 0 && strcmp(unit->state, "failed") != 0);
}

/* The file may be running already, under another spelling of its name. */
static void plan_start(struct order *order, sd_bus_message *list)
{
	struct text chosen = usual_unit(order);
	struct listed_unit unit;
	char path[PATH_MAX];

	while (unit_list_next(list, &unit))
		if (is_in_use(&unit) && taskfile_installed(unit.instance.s, path) &&
		    !strcmp(path, order->path))
			COPY_TEXT(chosen.s, unit.name);
	add_step(order, order->verb == UNIT_START ? START : RESTART, chosen.s);
}

/*
 * systemd won't stop a frozen unit. It also holds a stop back until the units that depend on this
 * one have stopped, and meanwhile a process that has yet to start its task would do so.
 */
static void plan_stop_of(struct order *order, const char *unit, bool is_active)
{
	if (is_active)
		add_step(order, THAW, unit);
	add_step(order, STOP, unit);
	if (!is_active)
		add_step(order, TERMINATE, unit);
}

static void plan_stop(struct order *order, sd_bus_message *list, const char *task)
{
	struct listed_unit unit;

	while (unit_list_next(list, &unit))
		if (!strcmp(unit.task, task) && is_in_use(&unit))
			plan_stop_of(order, unit.name, !strcmp(unit.state, "active"));
	/* A StartTask that came just before this order isn't in the list yet. */
	if (!order->steps && *order->path)
		plan_stop_of(order, usual_unit(order).s, false);
}

static void plan_reset(struct order *order, sd_bus_message *list, const char *task)
{
	struct listed_unit unit;

	while (unit_list_next(list, &unit))
		if (!strcmp(unit.task, task))
			add_step(order, RESET_FAILED, unit.name);
}

static int on_list(sd_bus_message *list, void *data, sd_bus_error *error)
{
	struct order *order = data;
	char task[HYPLET_NAME_SIZE];
	int err = check_systemd_reply(list);

	/* By now a reset has done what matters. So has a stop, if no unit could run the task again.
	 */
	if (err) {
		finish(order, order->verb == UNIT_RESET || !*order->path ? 0 : err);
		return 0;
	}
	taskfile_meant_name(order->word, task);
	unit_list_rewind(list);
	if (order->verb == UNIT_STOP)
		plan_stop(order, list, task);
	else if (order->verb == UNIT_RESET)
		plan_reset(order, list, task);
	else
		plan_start(order, list);
	send_step_or_finish(order, order->err);
	return 0;
}

int unit_order(sd_bus_message *call, enum unit_verb verb, const char *word)
{
	bool starts = verb == UNIT_START || verb == UNIT_RESTART;
	char path[PATH_MAX];
	struct order *order;
	int err = taskfile_find(word, path);

	if (err && starts)
		return err;
	if (starts && sd_booted() <= 0)
		return fail(-EOPNOTSUPP, "systemd is not running; use `offletctl run %s`", word);
	order = malloc(sizeof(*order));
	if (!order)
		return fail_memory();
	*order = (struct order){
		.call = sd_bus_message_ref(call), .verb = verb, .word = word, .job = { "/" }
	};
	if (!err)
		COPY_TEXT(order->path, path);

	if (sd_booted() <= 0) {
		finish(order, 0);
		return 0;
	}
	err = unit_list_ask(sd_bus_message_get_bus(call), on_list, order);
	if (err)
		finish(order, err);
	return 0;
}
