// SPDX-License-Identifier: MIT
/*
 * A client's calls to the daemon. A handle keeps no connection to the bus, so it has nothing to
 * mend after the bus restarts, and nothing for threads to share.
 */
#include "handle.h"

static int call_with_run(sd_bus **bus, const char *name, const char *method, uint64_t started_ns,
			 sd_bus_message **reply)
{
	auto_message sd_bus_message *call = NULL;
	int err = bus_new_call(bus, name, method, &call);

	if (err)
		return err;
	if (sd_bus_message_append(call, "ut", CLIENT_PROTOCOL, started_ns) < 0)
		return fail_memory();
	/* A handle that only asks whether its run goes on must not undo the daemon's stop. */
	sd_bus_message_set_auto_start(call, started_ns == ANY_RUN);
	return bus_send_new_method(*bus, call, reply);
}

static int fail_strange_answer(void)
{
	return fail(-EPROTO,
		    "offletd's answer makes no sense; restart it, in case it is another version");
}

int ask_description(sd_bus **bus, const char *name, uint64_t started_ns,
		    struct run_description **ret, int *lifeline)
{
	auto_message sd_bus_message *reply = NULL;
	auto_free struct run_description *run = NULL;
	auto_close int fd = -1;
	const void *bytes;
	size_t size;
	int err = call_with_run(bus, name, "Describe", started_ns, &reply);

	if (err)
		return err;
	if (sd_bus_message_enter_container(reply, 'a', "h") <= 0)
		return fail_strange_answer();
	if (!sd_bus_message_at_end(reply, false)) {
		fd = bus_take_descriptor(reply);
		if (fd < 0)
			return fd;
	}
	sd_bus_message_exit_container(reply);
	if (sd_bus_message_read_array(reply, 'y', &bytes, &size) <= 0 || size > sizeof(*run))
		return fail_strange_answer();
	run = calloc(1, sizeof(*run));
	if (!run)
		return fail_memory();
	memcpy(run, bytes, size);
	if (size != run_description_size(run->part_count) || run->part >= run->part_count)
		return fail_strange_answer();
	*ret = take(run);
	*lifeline = take_fd(&fd);
	return 0;
}

int ask_connection(sd_bus **bus, const struct run_description *run, int fds[CONNECTION_FDS])
{
	auto_message sd_bus_message *reply = NULL;
	int err =
		call_with_run(bus, run->parts[run->part].name, "Connect", run->started_ns, &reply);

	if (err)
		return err;
	if (sd_bus_message_enter_container(reply, 'a', "h") <= 0)
		return fail_strange_answer();
	for (size_t i = 0; i < CONNECTION_FDS && !sd_bus_message_at_end(reply, false); i++) {
		fds[i] = bus_take_descriptor(reply);
		if (fds[i] < 0)
			return fds[i];
	}
	return 0;
}

static int append_param(sd_bus_message *call, const struct run_description *run, size_t part,
			size_t index, uint64_t bits)
{
	const struct hyplet_variable *param = &run->parts[part].view.params.at[index];
	union hyp_number number = { .as_long = (long)bits };
	struct text key;

	if (run_is_circuit(run))
		snprintf(key.s, sizeof(key.s), "%s.%s", run_short_name(run, part), param->name);
	else
		COPY_TEXT(key.s, param->name);
	if (param->type == HYPLET_DOUBLE)
		return sd_bus_message_append(call, "{sv}", key.s, "d", number.as_double);
	return sd_bus_message_append(call, "{sv}", key.s, "x", (int64_t)number.as_long);
}

int ask_set(const struct staged_set *staged)
{
	const struct run_description *run = staged->run;
	auto_bus sd_bus *bus = NULL;
	auto_message sd_bus_message *call = NULL;
	int err = bus_new_call(&bus, run->parts[run->part].name, "Set", &call);

	if (err)
		return err;
	err = sd_bus_message_open_container(call, 'a', "{sv}");
	for (size_t part = 0; part < run->part_count; part++) {
		const struct hyplet_set *set = &staged->set.parts[part];

		for (size_t i = 0; err >= 0 && i < HYPLET_MAX_VARIABLES; i++)
			if (set->mask >> i & 1)
				err = append_param(call, run, part, i, set->bits[i]);
	}
	if (err < 0 || sd_bus_message_close_container(call) < 0)
		return fail_memory();
	return bus_send(bus, call, NULL);
}

int ask_rings(const char *name)
{
	auto_bus sd_bus *bus = NULL;
	auto_message sd_bus_message *reply = NULL;
	int err = bus_call(&bus, name, "Watch", &reply, "");

	if (err)
		return err;
	return bus_take_descriptor(reply);
}

int hyp_task_status_by_name(const char *name, char **json)
{
	auto_bus sd_bus *bus = NULL;
	auto_message sd_bus_message *reply = NULL;
	const char *text;
	int err = bus_call(&bus, name ? name : "", "Report", &reply, "");

	if (err)
		return err;
	if (sd_bus_message_read(reply, "s", &text) <= 0)
		return fail_strange_answer();
	*json = strdup(text);
	if (!*json)
		return fail_memory();
	return 0;
}

int unless_only_unlisted(struct hyp_task *task, int err)
{
	if (err != -ESRCH || hyp_task_check(task))
		return err;
	return fail(-EHOSTDOWN, "offletd has restarted, and doesn't know task %s yet; try again",
		    hyp_task_name(task));
}

/* No later run can have begun while this one goes on, so the second check proves whose it is. */
int hyp_task_status(struct hyp_task *task, char **ret)
{
	auto_free char *json = NULL;
	int err = hyp_task_check(task);

	if (err)
		return err;
	err = hyp_task_status_by_name(hyp_task_name(task), &json);
	if (err)
		return explain_by_end(task, unless_only_unlisted(task, err));
	err = hyp_task_check(task);
	if (err)
		return err;
	*ret = take(json);
	return 0;
}
