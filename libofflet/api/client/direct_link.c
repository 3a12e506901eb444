// SPDX-License-Identifier: MIT
/* Requests that go straight to hyplet.ko, or to a thread task's process. */
#include <poll.h>
#include <sys/ioctl.h>

#include "common/thread/order_socket.h"
#include "handle.h"

static int ask_module(const struct hyp_task *task, unsigned long command, const void *argument)
{
	if (!ioctl(task->fds[CONNECTION_NEWS], command, argument))
		return 0;
	/* The module gives up waiting for a core only once the task has ended without it. */
	return fail(errno == ETIMEDOUT ? -ESRCH : -errno, "hyplet.ko refused: %m");
}

static int ask_thread(struct hyp_task *task, struct thread_order *order, struct hyplet_view *view)
{
	const struct order_socket socket = {
		.fd = task->fds[CONNECTION_ORDERS],
		.task = task->run->parts[0].name,
		.longest_call_ns = task->run->longest_call_ns,
	};

	hold(&task->orders_lock);
	return order_give(&socket, order, -1, view);
}

int link_set(struct hyp_task *task, const struct hyplet_set_circuit *set)
{
	if (handle_is_on_thread(task)) {
		struct thread_order order = { .verb = THREAD_SET };

		memcpy(order.sets, set->parts, sizeof(order.sets));
		return ask_thread(task, &order, NULL);
	}
	if (task->run->part_count == 1)
		return ask_module(task, HYPLET_SET, &set->parts[0]);
	return ask_module(task, HYPLET_SET_CIRCUIT, set);
}

int link_view(struct hyp_task *task, size_t part, struct hyplet_view *view)
{
	view->part = part;
	if (handle_is_on_thread(task))
		return ask_thread(task, &(struct thread_order){ .verb = THREAD_VIEW, .part = part },
				  view);
	return ask_module(task, HYPLET_VIEW, view);
}

/* One read is enough for the module. A socket has a message for each piece of news. */
void link_take_news(const struct hyp_task *task)
{
	struct hyplet_news news;

	while (read(task->fds[CONNECTION_NEWS], &news, sizeof(news)) > 0)
		if (!handle_is_on_thread(task))
			return;
}

/* The daemon stops a task whose process is frozen by taking its outputs, and marks its memory. */
static bool was_stopped_by_daemon(const struct hyp_task *task)
{
	__u64 mark = false;

	return pread(task->fds[CONNECTION_MEMORY], &mark, sizeof(mark),
		     offsetof(struct thread_memory, stopped_by_daemon)) == sizeof(mark) &&
	       mark;
}

bool link_has_ended(const struct hyp_task *task)
{
	struct pollfd news = { .fd = task->fds[CONNECTION_NEWS] };

	if (TEMP_FAILURE_RETRY(poll(&news, 1, 0)) > 0)
		return true;
	return handle_is_on_thread(task) && was_stopped_by_daemon(task);
}
