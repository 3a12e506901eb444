// SPDX-License-Identifier: MIT
/* No socket of a client's ever blocks, so one that is stopped or killed holds up no other. */
#include "thread_clients.h"

#include <sys/epoll.h>
#include <sys/socket.h>

#include "common/util/pass_descriptor.h"
#include "thread_spawn.h"
#include "uapi/ring.h"

#define MOST_CLIENTS 64
#define NEWS_EVERY_MS 10

static struct client {
	const struct hyplet_ring *rows; /* NULL if the entry is free */
	uint64_t told_head;
	int news, orders;
} clients[MOST_CLIENTS];

/* It guards all of these. Only the serving thread frees an entry, so that needs no lock to read. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static client_order_handler obey_client;
static int epoll = -1;
static bool has_ended;

static void drop(struct client *client)
{
	pthread_mutex_lock(&lock);
	epoll_ctl(epoll, EPOLL_CTL_DEL, client->orders, NULL);
	close(client->orders);
	close(client->news);
	client->rows = NULL;
	pthread_mutex_unlock(&lock);
}

static void take_order(struct client *client)
{
	struct thread_order order;

	/* This gives no room for descriptors, so Linux closes any that were sent. */
	if (recv(client->orders, &order, sizeof(order), MSG_DONTWAIT) == sizeof(order))
		obey_client(client->orders, &order);
	else
		drop(client);
}

/* A socket that is full polls readable already. */
static void send_news(void)
{
	pthread_mutex_lock(&lock);
	for (struct client *client = clients; client < clients + MOST_CLIENTS; client++) {
		if (!client->rows || client->told_head == ring_head(client->rows))
			continue;
		client->told_head = ring_head(client->rows);
		send(client->news, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
	}
	pthread_mutex_unlock(&lock);
}

static void *serve_clients(void *unused)
{
	for (;;) {
		struct epoll_event event;

		/* epoll takes its ready descriptors in turn, so a busy client starves nobody. */
		if (epoll_wait(epoll, &event, 1, NEWS_EVERY_MS) == 1)
			take_order(event.data.ptr);
		send_news();
	}
	return NULL;
}

static int start_serving(client_order_handler obey)
{
	pthread_t server;

	obey_client = obey;
	epoll = epoll_create1(EPOLL_CLOEXEC);
	if (epoll >= 0 && !spawn_thread(&server, serve_clients, NULL, 0))
		return 0;
	close_p(&epoll);
	epoll = -1;
	return -EBUSY;
}

static int add_locked(int *socket, const struct hyplet_ring *rows, client_order_handler obey)
{
	struct client *client = clients;
	auto_close int news = -1;

	if (has_ended)
		return -ESRCH;
	while (client < clients + MOST_CLIENTS && client->rows)
		client++;
	receive_with_descriptor(*socket, &(char){ 0 }, 1, &news);
	if (client == clients + MOST_CLIENTS || news < 0)
		return -EBUSY;
	if (epoll < 0 && start_serving(obey))
		return -EBUSY;
	/* The serving thread may use the entry as soon as epoll has it. */
	*client = (struct client){ .news = news, .orders = *socket };
	if (epoll_ctl(epoll, EPOLL_CTL_ADD, client->orders,
		      &(struct epoll_event){ .events = EPOLLIN, .data.ptr = client }))
		return -EBUSY;
	client->rows = rows;
	take_fd(&news);
	take_fd(socket);
	return 0;
}

int thread_clients_add(int *socket, const struct hyplet_ring *rows, client_order_handler obey)
{
	int err;

	pthread_mutex_lock(&lock);
	err = add_locked(socket, rows, obey);
	pthread_mutex_unlock(&lock);
	return err;
}

void thread_clients_hang_up(void)
{
	pthread_mutex_lock(&lock);
	has_ended = true;
	for (struct client *client = clients; client < clients + MOST_CLIENTS; client++) {
		if (!client->rows)
			continue;
		shutdown(client->news, SHUT_RDWR);
		shutdown(client->orders, SHUT_RDWR);
	}
	pthread_mutex_unlock(&lock);
}
