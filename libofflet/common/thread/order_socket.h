/* SPDX-License-Identifier: MIT */
/* The passage of an order to a thread task, from the daemon or a client, and of its answer. */
#ifndef THREAD_ORDER_SOCKET_H
#define THREAD_ORDER_SOCKET_H

#include "common/util/util.h"
#include "protocol.h"

struct order_socket {
	int fd;
	const char *task; /* its name, for messages */
	uint64_t longest_call_ns; /* its hyplets' budgets and graces together */
};

/* Sends @size bytes, and never waits. @fd goes with them, unless it is -1. */
int order_send(const struct order_socket *socket, const void *order, size_t size, int fd);

/*
 * Sends @order and waits for the task to obey it. Returns -ESRCH if the task ends, -EIO if it is
 * silent, or the task's own refusal. @view is for THREAD_VIEW, and otherwise NULL.
 */
int order_give(const struct order_socket *socket, struct thread_order *order, int fd,
	       struct hyplet_view *view);

/* For the task. It never waits, so whoever doesn't read the answers harms only itself. */
void order_answer(int socket, const struct thread_order *order, int result,
		  const struct hyplet_view *view);

#endif
