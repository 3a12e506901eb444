// SPDX-License-Identifier: MIT
/* Telling a thread task what to do, and learning whether it did. */
#include <poll.h>
#include <sys/socket.h>

#include "common/feed/refusal.h"
#include "common/util/pass_descriptor.h"
#include "threads.h"

/* An order lasts twice as long as a real-time thread can starve the rest of its process. */
#define ORDER_LIFE_NS (2 * NSEC_PER_SEC)
/*
 * An order that is taken just in time gets this long, plus the hyplets' longest calls, for its
 * answer.
 */
#define ANSWER_MARGIN_NS (NSEC_PER_SEC / 2)

/* The layout of THREAD_FIRST_PROTOCOL */
struct first_order {
	__u64 verb;
	struct hyplet_set set;
};

/* @fd goes with the order, unless it is -1. */
static int send_order(const struct thread *thread, const struct thread_order *order, int fd)
{
	const struct first_order first = { .verb = order->verb, .set = order->sets[0] };
	const void *message = order;
	size_t size = sizeof(*order);

	if (thread->link.protocol == THREAD_FIRST_PROTOCOL) {
		message = &first;
		size = sizeof(first);
	}
	if (send_with_descriptor(thread->link.socket, message, size, fd) < 0)
		return fail(-EIO, "the process of task %s doesn't listen: %m; stop the task",
			    thread->parts[0].name);
	return 0;
}

int thread_stop(struct thread *thread)
{
	struct pollfd hangup = { .fd = thread->link.socket, .events = POLLRDHUP };
	int err = send_order(thread, &(struct thread_order){ .verb = THREAD_STOP }, -1);

	/* Such a task gave the daemon no outputs, so only the task can make them safe. */
	if (thread->link.protocol == THREAD_FIRST_PROTOCOL)
		return err;
	/* If it doesn't hang up in time, the mark tells it on waking that it has been stopped. */
	if (TEMP_FAILURE_RETRY(poll(&hangup, 1, THREAD_STOP_WAIT_MS)) <= 0)
		thread_memory_mark_stopped(&thread->link);
	return thread_end(thread);
}

/* Returns the task's result, -ESRCH if it ends, or -ETIMEDOUT. */
static int await_answer(const struct thread *thread, const struct thread_order *order)
{
	uint64_t until_ns = order->expires_ns + ANSWER_MARGIN_NS + thread->longest_call_ns;
	struct pollfd socket = { .fd = thread->link.socket, .events = POLLIN };

	for (;;) {
		int64_t left_ms = (int64_t)(until_ns - clock_ns(CLOCK_MONOTONIC)) / 1000000;
		struct thread_answer answer;

		if (left_ms <= 0 || TEMP_FAILURE_RETRY(poll(&socket, 1, (int)left_ms)) <= 0)
			return -ETIMEDOUT;
		if (recv(socket.fd, &answer, sizeof(answer), MSG_DONTWAIT) != sizeof(answer))
			return -ESRCH;
		/* Any other is the late answer to an earlier order. */
		if (answer.expires_ns == order->expires_ns)
			return (int)answer.result;
	}
}

static int give_order(const struct thread *thread, struct thread_order *order, int fd)
{
	int err;

	order->expires_ns = clock_ns(CLOCK_MONOTONIC) + ORDER_LIFE_NS;
	err = send_order(thread, order, fd);
	if (err || thread->link.protocol == THREAD_FIRST_PROTOCOL)
		return err;
	err = await_answer(thread, order);
	if (err == -ESRCH)
		return fail(err, "task %s has just ended; start it again", thread->parts[0].name);
	if (err && err != -ETIMEDOUT && order->verb == THREAD_OPEN_FEED)
		return feed_refusal(err, thread->parts[order->part].name);
	if (err)
		return fail(
			-EIO,
			"task %s didn't take the order in time; its process may be suspended or frozen, so resume it, or stop the task",
			thread->parts[0].name);
	return 0;
}

int thread_set(const struct thread *thread, const struct hyplet_set *sets)
{
	struct thread_order order = { .verb = THREAD_SET };

	memcpy(order.sets, sets, thread->part_count * sizeof(*sets));
	return give_order(thread, &order, -1);
}

int thread_clear_stats(const struct thread *thread, size_t part)
{
	struct thread_order order = { .verb = THREAD_CLEAR_STATS, .part = part };

	return give_order(thread, &order, -1);
}

int thread_open_feed(const struct thread *thread, size_t part)
{
	struct thread_order order = { .verb = THREAD_OPEN_FEED, .part = part };
	auto_close int keepers_end = -1, senders_end = -1;
	int ends[2], err;

	if (thread->link.protocol == THREAD_FIRST_PROTOCOL)
		return feed_refusal(-ENODATA, thread->parts[part].name);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fail(-EIO, "offletd can't make a socket: %m; restart it");
	keepers_end = ends[0];
	senders_end = ends[1];
	err = give_order(thread, &order, keepers_end);
	if (err)
		return err;
	return take_fd(&senders_end);
}
