// SPDX-License-Identifier: MIT
/*
 * A guard makes a thread task's outputs safe when its process dies, or is too frozen to stop. Each
 * is a thread, since the main loop can be blocked for seconds in an unplug or another task's order.
 * It touches only the task's descriptors, and tells the main loop by shutting the socket down.
 */
#include <poll.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "common/thread/stop_socket.h"
#include "threads.h"

#define STACK_SIZE (1 << 18)

struct guard {
	const struct thread_link *link;
	struct beacon task;
	struct stop_socket stop;
	pthread_t thread;
	int result;
};

static int make_safe(const struct guard *guard)
{
	auto_borrowed struct locker_contents held = {};
	int err = locker_borrow(guard->link->locker, &held);

	if (err)
		return err;
	/* This comes first, or a frozen task could undo the safe levels when it thaws. */
	thread_memory_disarm(guard->link, &held);
	for (size_t i = 0; i < held.count; i++) {
		const struct locker_output *output = &held.outputs[i];
		struct gpio_v2_line_values safe = { .bits = output->safe_level, .mask = 1 };

		if (output->safe_level != LOCKER_HOLD_LEVEL &&
		    ioctl(held.requests[i], GPIO_V2_LINE_SET_VALUES_IOCTL, &safe))
			err = fail(-EIO, "can't set line %s:%u: %m", text_plain(output->label).s,
				   output->offset);
	}
	return err;
}

/* Returns the connection of someone who wants the task stopped, or -1 once the task hangs up. */
static int await_hangup_or_stop(const struct guard *guard)
{
	for (;;) {
		struct pollfd watched[] = {
			{ .fd = guard->link->socket, .events = POLLRDHUP },
			{ .fd = guard->stop.fd, .events = POLLIN },
		};
		const struct pollfd *hangup = &watched[0];
		int caller;

		poll(watched, ARRAY_SIZE(watched), -1);
		if (hangup->revents)
			return -1;
		caller = stop_socket_accept(&guard->stop);
		if (caller >= 0)
			return caller;
	}
}

static void *run_guard(void *data)
{
	struct guard *guard = data;
	int caller = await_hangup_or_stop(guard);

	if (caller >= 0)
		thread_memory_mark_stopped(guard->link);
	guard->result = make_safe(guard);
	shutdown(guard->link->socket, SHUT_RDWR);
	if (caller >= 0)
		stop_socket_answer(caller, guard->result);
	stop_socket_answer_all(&guard->stop, guard->result);
	close(guard->stop.fd);
	if (guard->result)
		fprintf(stderr, "offletd: task %s may not be safe: %s\n", guard->task.name,
			failure());
	return NULL;
}

int guard_start(const struct thread_link *link, const char *name, struct guard **ret)
{
	auto_free struct guard *guard = calloc(1, sizeof(*guard));
	pthread_attr_t attributes;
	struct ucred owner;
	sigset_t all;
	int err;

	if (!guard)
		return fail_memory();
	if (!socket_peer(link->socket, &owner))
		return fail(-EINVAL, "a thread task needs a socket and a memfd");
	guard->link = link;
	guard->task.pid = owner.pid;
	COPY_TEXT(guard->task.name, name);
	err = stop_socket_open(&guard->stop, BEACON_GUARD, &guard->task, owner.uid);
	if (err)
		return err;

	/* Signals are for the main loop. */
	sigfillset(&all);
	pthread_attr_init(&attributes);
	pthread_attr_setsigmask_np(&attributes, &all);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	err = pthread_create(&guard->thread, &attributes, run_guard, guard);
	pthread_attr_destroy(&attributes);
	if (err) {
		close(guard->stop.fd);
		return fail(-EIO,
			    "offletd can't start a thread: %s; raise its TasksMax=", strerror(err));
	}
	*ret = take(guard);
	return 0;
}

int guard_finish(struct guard *guard)
{
	auto_free struct guard *own = guard;

	if (!own)
		return 0;
	shutdown(own->link->socket, SHUT_RDWR);
	pthread_join(own->thread, NULL);
	if (own->result)
		return fail(-EIO,
			    "task %s has ended, but an output can't be set; check its GPIO chip",
			    own->task.name);
	return 0;
}
