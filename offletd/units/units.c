// SPDX-License-Identifier: MIT
/*
 * Starts, stops and resets units without ever waiting for systemd. An order asks for the list of
 * units, plans its steps from that, and sends each step when the one before has been answered.
 */
#include "units.h"

#include <systemd/sd-daemon.h>

#include "common/systemd/unit_list.h"
#include "common/taskfile/taskfile.h"
#include "dbus/service.h"
#include "stop.h"

enum action { START, RESTART, STOP, THAW, TERMINATE, RESET_FAILED };

#define NO_JOB "/"

struct step {
	struct step *next;
	enum action action;
	char unit[];
};

struct order {
	sd_bus_message *call;
	enum unit_verb verb;
	struct text word; /* the task as the caller named it */
	char path[PATH_MAX]; /* of the installed task file, or "" */
	struct step *steps;
	struct text job; /* the object path of systemd's last job, or NO_JOB */
	bool has_cleared; /* a reset has found a task, or a failed unit */
	int err; /* set if a step couldn't be added */
};

static bool makes_job(enum action action)
{
	return action == START || action == RESTART || action == STOP;
}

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

/* Stops the task once more, since its process may have made it while systemd was being told. */
static int finish_stop(struct order *order)
{
	int err = stop_outputs_first(order->word.s);

	if (err)
		return err;
	sync_tasks_and_cores();
	if (task_find_meant(order->word.s) || strcmp(order->job.s, NO_JOB) != 0)
		return 0;
	/* With no task and no job, the name is a mistake unless it is that of an installed file. */
	return taskfile_find(order->word.s, order->path);
}

static void finish(struct order *order, int err)
{
	auto_bus_error sd_bus_error error = SD_BUS_ERROR_NULL;

	if (!err && order->verb == UNIT_STOP)
		err = finish_stop(order);
	/* With nothing to clear, the name is a mistake unless it is that of an installed file. */
	if (!err && order->verb == UNIT_RESET && !order->has_cleared)
		err = taskfile_find(order->word.s, order->path);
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
	if (err >= 0 && makes_job(step->action))
		err = sd_bus_message_append(call, "s", "replace");
	if (err >= 0 && step->action == TERMINATE)
		err = sd_bus_message_append(call, "si", "main", SIGTERM);
	if (err >= 0)
		err = sd_bus_call_async(bus, NULL, call, on_step_done, order, 0);
	if (err < 0)
		return fail(-EIO, "can't call systemd: %s", strerror(-err));
	return 0;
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

	if (makes_job(action))
		err = check_systemd_reply(reply);
	if (!err && sd_bus_message_has_signature(reply, "o") &&
	    sd_bus_message_read(reply, "o", &job) > 0)
		COPY_TEXT(order->job.s, job);
	drop_step(order);
	send_step_or_finish(order, err);
	return 0;
}

static bool is_in_use(const struct listed_unit *unit)
{
	return *unit->job_type ||
	       (strcmp(unit->state, "inactive") != 0 && strcmp(unit->state, "failed") != 0);
}

/* The file may be running already, under another spelling of its name. */
static void plan_start(struct order *order, sd_bus_message *list)
{
	struct text chosen = unit_of_file(order->path);
	struct listed_unit unit;
	char path[PATH_MAX];

	while (unit_list_next(list, &unit))
		if (is_in_use(&unit) && taskfile_installed(unit.instance.s, path) &&
		    !strcmp(path, order->path))
			COPY_TEXT(chosen.s, unit.name);
	add_step(order, order->verb == UNIT_START ? START : RESTART, chosen.s);
}

/* systemd won't stop a frozen unit, so it is thawed first. */
static void plan_stop_of_active(struct order *order, const char *unit)
{
	add_step(order, THAW, unit);
	add_step(order, STOP, unit);
}

/*
 * systemd holds a stop back until the units that depend on this one have stopped. Meanwhile a
 * process that has yet to start its task would do so, and so it is sent SIGTERM at once.
 */
static void plan_stop_of_starting(struct order *order, const char *unit)
{
	add_step(order, STOP, unit);
	add_step(order, TERMINATE, unit);
}

static void plan_stop(struct order *order, sd_bus_message *list, const char *task)
{
	struct listed_unit unit;

	while (unit_list_next(list, &unit)) {
		if (strcmp(unit.task, task) != 0 || !is_in_use(&unit))
			continue;
		if (!strcmp(unit.state, "active"))
			plan_stop_of_active(order, unit.name);
		else
			plan_stop_of_starting(order, unit.name);
	}
	/* A StartTask that came just before this order isn't in the list yet. */
	if (!order->steps && *order->path)
		plan_stop_of_starting(order, unit_of_file(order->path).s);
}

static void plan_reset(struct order *order, sd_bus_message *list, const char *task)
{
	struct listed_unit unit;

	while (unit_list_next(list, &unit)) {
		if (strcmp(unit.task, task) != 0)
			continue;
		add_step(order, RESET_FAILED, unit.name);
		if (!strcmp(unit.state, "failed"))
			order->has_cleared = true;
	}
}

static int on_list(sd_bus_message *list, void *data, sd_bus_error *error)
{
	struct order *order = data;
	char task[HYPLET_NAME_SIZE];
	int err = check_systemd_reply(list);

	if (err) {
		/* A reset has already done what matters. So has a stop, if the task has no unit. */
		if (order->verb == UNIT_RESET || !*order->path)
			err = 0;
		finish(order, err);
		return 0;
	}
	taskfile_meant_name(order->word.s, task);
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

static int begin_order(sd_bus_message *call, enum unit_verb verb, const char *word,
		       bool has_cleared)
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
	*order =
		(struct order){ .call = sd_bus_message_ref(call), .verb = verb, .job = { NO_JOB } };
	order->has_cleared = has_cleared;
	COPY_TEXT(order->word.s, word);
	if (!err)
		COPY_TEXT(order->path, path);

	/* With no systemd there are no units, so a stop or a reset has nothing more to do. */
	if (sd_booted() <= 0) {
		finish(order, 0);
		return 0;
	}
	err = unit_list_ask(sd_bus_message_get_bus(call), on_list, order);
	if (err)
		finish(order, err);
	return 0;
}

int unit_order(sd_bus_message *call, enum unit_verb verb, const char *word)
{
	/* A unit can fail before it makes its task, and its file may have gone since. */
	struct task *task = task_find_meant(word);
	bool clears_task = task && verb == UNIT_RESET;
	int err = 0;

	if (clears_task)
		err = task_reset(task);
	else if (task && verb != UNIT_STOP)
		err = task_check_linux_may(task, "start it, or another of its name");
	if (err)
		return err;
	return begin_order(call, verb, word, clears_task);
}
