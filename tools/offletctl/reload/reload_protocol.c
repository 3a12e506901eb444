// SPDX-License-Identifier: MIT
#include "reload_protocol.h"

#include <poll.h>
#include <sys/socket.h>

/* The notes of the largest circuit need about half of this. */
#define LONGEST_MESSAGE (256 << 10)

int reload_send(int socket, const json_t *message)
{
	auto_free char *text = json_dumps(message, JSON_COMPACT);

	if (!text)
		return -ENOMEM;
	return send(socket, text, strlen(text), MSG_DONTWAIT | MSG_NOSIGNAL) < 0 ? -errno : 0;
}

int reload_receive(int socket, int wait_ms, json_t **ret)
{
	struct pollfd readable = { .fd = socket, .events = POLLIN };
	auto_free char *text = NULL;
	ssize_t size;

	if (TEMP_FAILURE_RETRY(poll(&readable, 1, wait_ms)) <= 0)
		return -ETIMEDOUT;
	text = malloc(LONGEST_MESSAGE);
	if (!text)
		return -ENOMEM;
	size = recv(socket, text, LONGEST_MESSAGE, MSG_DONTWAIT);
	/* The other side has closed with a message unread. What it sent first is still there. */
	if (size < 0 && errno == ECONNRESET)
		size = recv(socket, text, LONGEST_MESSAGE, MSG_DONTWAIT);
	if (size <= 0)
		return -EPIPE;
	*ret = json_loadb(text, size, 0, NULL);
	return *ret ? 0 : -EPROTO;
}
