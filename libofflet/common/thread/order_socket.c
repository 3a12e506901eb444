// SPDX-License-Identifier: MIT
#include "order_socket.h"

#include <poll.h>
#include <sys/socket.h>

#include "common/util/pass_descriptor.h"

/* An order lasts twice as long as a real-time thread can starve the rest of its process. */
#define ORDER_LIFE_NS (2 * NSEC_PER_SEC)
/*
 * An order that is taken just in time gets this long, plus the hyplets' longest calls, for its
 * answer.
 */
#define ANSWER_MARGIN_NS (NSEC_PER_SEC / 2)

int order_send(const struct order_socket *socket, const void *order, size_t size, int fd)
{
	if (send_with_descriptor(socket->fd, order, size, fd) < 0)
		return fail(-EIO, "the process of task %s doesn't listen: %m; stop the task",
			    socket->task);
	return 0;
}

/* Returns the task's result, -ESRCH if it ends, or -ETIMEDOUT. */
static int await_answer(const struct order_socket *socket, const struct thread_order *order,
			struct hyplet_view *view)
{
	uint64_t until_ns = order->expires_ns + ANSWER_MARGIN_NS + socket->longest_call_ns;
	struct pollfd readable = { .fd = socket->fd, .events = POLLIN };

	for (;;) {
		int64_t left_ms = (int64_t)(until_ns - clock_ns(CLOCK_MONOTONIC)) / 1000000;
		struct thread_answer answer;
		struct iovec parts[] = { { &answer, sizeof(answer) }, { view, sizeof(*view) } };
		struct msghdr message = { .msg_iov = parts, .msg_iovlen = view ? 2 : 1 };
		int ready = poll(&readable, 1, left_ms > 0 ? (int)left_ms : 0);

		/* The time left is worked out afresh, or frequent signals would never let it end.
		 */
		if (ready < 0 && errno == EINTR)
			continue;
		if (ready <= 0)
			return -ETIMEDOUT;
		if (recvmsg(socket->fd, &message, MSG_DONTWAIT) < (ssize_t)sizeof(answer))
			return -ESRCH;
		if (answer.expires_ns == order->expires_ns)
			return (int)answer.result;
		/* That was the late answer to an earlier order. A flood must not keep us here. */
		if (left_ms <= 0)
			return -ETIMEDOUT;
	}
}

int order_give(const struct order_socket *socket, struct thread_order *order, int fd,
	       struct hyplet_view *view)
{
	int err;

	order->expires_ns = clock_ns(CLOCK_MONOTONIC) + ORDER_LIFE_NS;
	err = order_send(socket, order, sizeof(*order), fd);
	if (err)
		return err;
	err = await_answer(socket, order, view);
	if (err == -ESRCH)
		return fail(err, "task %s has just ended; start it again", socket->task);
	if (err == -ETIMEDOUT)
		return fail(
			-EIO,
			"task %s didn't take the order in time; its process may be suspended or frozen, so resume it, or stop the task",
			socket->task);
	if (err)
		return fail(err, "the process of task %s refused: %s", socket->task,
			    strerror(-err));
	return 0;
}

void order_answer(int socket, const struct thread_order *order, int result,
		  const struct hyplet_view *view)
{
	struct thread_answer answer = { .expires_ns = order->expires_ns, .result = result };
	struct iovec parts[] = { { &answer, sizeof(answer) }, { (void *)view, sizeof(*view) } };
	struct msghdr message = { .msg_iov = parts, .msg_iovlen = view ? 2 : 1 };

	sendmsg(socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
}
