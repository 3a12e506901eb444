// SPDX-License-Identifier: MIT
/* Telling a thread task what to do, and learning whether it did. */
#include <poll.h>
#include <sys/socket.h>

#include "common/feed/refusal.h"
#include "common/thread/order_socket.h"
#include "common/util/pass_descriptor.h"
#include "threads.h"

/* The layout of THREAD_FIRST_PROTOCOL */
struct first_order {
	__u64 verb;
	struct hyplet_set set;
};

static struct order_socket socket_of(const struct thread *thread)
{
	return (struct order_socket){
		.fd = thread->link.socket,
		.task = thread->parts[0].name,
		.longest_call_ns = thread->longest_call_ns,
	};
}

static int send_order(const struct thread *thread, const struct thread_order *order)
{
	const struct first_order first = { .verb = order->verb, .set = order->sets[0] };
	const struct order_socket socket = socket_of(thread);

	if (thread->link.protocol == THREAD_FIRST_PROTOCOL)
		return order_send(&socket, &first, sizeof(first), -1);
	return order_send(&socket, order, sizeof(*order), -1);
}

int thread_stop(struct thread *thread)
{
	struct pollfd hangup = { .fd = thread->link.socket, .events = POLLRDHUP };
	int err = send_order(thread, &(struct thread_order){ .verb = THREAD_STOP });

	/* Such a task gave the daemon no outputs, so only the task can make them safe. */
	if (thread->link.protocol == THREAD_FIRST_PROTOCOL)
		return err;
	/* If it doesn't hang up in time, the mark tells it on waking that it has been stopped. */
	if (TEMP_FAILURE_RETRY(poll(&hangup, 1, THREAD_STOP_WAIT_MS)) <= 0)
		thread_memory_mark_stopped(&thread->link);
	return thread_end(thread);
}

static int give_order(const struct thread *thread, struct thread_order *order, int fd)
{
	const struct order_socket socket = socket_of(thread);

	if (thread->link.protocol == THREAD_FIRST_PROTOCOL)
		return send_order(thread, order);
	return order_give(&socket, order, fd, NULL);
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
	if (err == -EIO || err == -ESRCH)
		return err;
	if (err)
		return feed_refusal(err, thread->parts[part].name);
	return take_fd(&senders_end);
}

static int make_client_socket(int *clients_end, int *tasks_end)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends))
		return fail(-EIO, "offletd can't make a socket: %m; restart it");
	*clients_end = ends[0];
	*tasks_end = ends[1];
	return 0;
}

int thread_connect(const struct thread *thread, size_t part, int fds[CONNECTION_FDS])
{
	struct thread_order order = { .verb = THREAD_CONNECT, .part = part };
	auto_close int news = -1, orders = -1;
	const char *name = thread->parts[0].name;
	int err;

	if (thread->link.protocol != THREAD_PROTOCOL)
		return fail(-EOPNOTSUPP,
			    "task %s was started by another version of offletctl; restart the task",
			    name);
	err = make_client_socket(&fds[CONNECTION_NEWS], &news);
	if (!err)
		err = make_client_socket(&fds[CONNECTION_ORDERS], &orders);
	if (err)
		return err;
	if (send_with_descriptor(fds[CONNECTION_ORDERS], "", 1, news) < 0)
		return fail(-EIO, "offletd can't pass on a socket: %m; restart it");
	err = give_order(thread, &order, orders);
	if (err == -EBUSY)
		return fail(err, "task %s has no room for another client; close some", name);
	return err;
}
