// SPDX-License-Identifier: MIT
/* The methods of org.offlet.Offlet1.Manager that thread tasks call. */
#include "service.h"

static int append_taken_cores(sd_bus_message *reply)
{
	int err = sd_bus_message_open_container(reply, 'a', "(us)");

	for (const struct task *task = tasks; task; task = task->next) {
		if (!task->thread || !task_is_live(task))
			continue;
		for (size_t part = 0; err >= 0 && part < task->thread->part_count; part++)
			err = sd_bus_message_append(reply, "(us)", task->thread->parts[part].cpu,
						    text_plain(task->name).s);
	}
	if (err < 0)
		return err;
	return sd_bus_message_close_container(reply);
}

/* Says whether the earlier run failed, and passes on its locker, as an array of one or none. */
static int append_earlier_run(sd_bus_message *reply, const struct task *earlier)
{
	bool failed = earlier && earlier->state == HYPLET_FAILED;

	if (earlier && thread_holds_outputs(earlier->thread))
		return sd_bus_message_append(reply, "bah", failed, 1, earlier->thread->link.locker);
	return sd_bus_message_append(reply, "bah", failed, 0);
}

int prepare_thread_task(sd_bus_message *call, void *data, sd_bus_error *error)
{
	auto_message sd_bus_message *reply = NULL;
	struct thread_link link = { .socket = -1, .locker = -1 };
	struct task *earlier = NULL;
	int err = sd_bus_message_read(call, "uh", &link.protocol, &link.memory);

	if (err < 0)
		return err;
	err = access_check_and_sync(call);
	if (!err)
		err = thread_prepare(&link, &earlier);
	if (err)
		return reply_done(call, error, err);

	err = sd_bus_message_new_method_return(call, &reply);
	if (err >= 0)
		err = append_taken_cores(reply);
	if (err >= 0)
		err = append_earlier_run(reply, earlier);
	if (err < 0)
		return err;
	return sd_bus_send(NULL, reply, NULL);
}

static int attach_and_reply(sd_bus_message *call, sd_bus_error *error,
			    const struct thread_link *link)
{
	int err = access_check_and_sync(call);

	if (!err)
		err = thread_attach(sd_bus_get_event(sd_bus_message_get_bus(call)), link);
	return reply_done(call, error, err);
}

int attach_thread_task(sd_bus_message *call, void *data, sd_bus_error *error)
{
	struct thread_link link;
	int err = sd_bus_message_read(call, "uhhh", &link.protocol, &link.socket, &link.memory,
				      &link.locker);

	if (err < 0)
		return err;
	return attach_and_reply(call, error, &link);
}

int register_thread_task(sd_bus_message *call, void *data, sd_bus_error *error)
{
	struct thread_link link = { .protocol = THREAD_FIRST_PROTOCOL, .locker = -1 };
	int err = sd_bus_message_read(call, "hh", &link.socket, &link.memory);

	if (err < 0)
		return err;
	return attach_and_reply(call, error, &link);
}
