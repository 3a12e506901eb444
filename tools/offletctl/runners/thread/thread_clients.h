/* SPDX-License-Identifier: MIT */
/* The programs that have opened this thread task with <offlet/client.h>. */
#ifndef RUNNERS_THREAD_CLIENTS_H
#define RUNNERS_THREAD_CLIENTS_H

#include "common/thread/order_socket.h"

/* Carries out a client's order, and answers it on @socket. */
typedef void (*client_order_handler)(int socket, const struct thread_order *order);

/*
 * Takes *@socket, from a THREAD_CONNECT, for a client that hears of new rows in @rows. The
 * first client starts a thread, which serves them all. Returns 0, -EBUSY, or -ESRCH after the end.
 */
int thread_clients_add(int *socket, const struct hyplet_ring *rows, client_order_handler obey);

/* The run has ended, and its last row is in its ring. */
void thread_clients_hang_up(void);

#endif
