// SPDX-License-Identifier: MIT
/* Watches the client of each task that has been made but not started. handover.h says why. */
#include "handover.h"

#include <fcntl.h>
#include <sys/ioctl.h>

struct handover {
	struct handover *next;
	sd_bus_track *client;
	int fd;
};

static struct handover *handovers;

static bool is_starting(const struct handover *handover)
{
	static struct hyplet_status status;
	struct hyplet_query query = { .status = (uintptr_t)&status };

	return !ioctl(handover->fd, HYPLET_STATUS, &query) && status.state == HYPLET_STARTING;
}

void handover_free(struct handover *handover)
{
	struct handover **link = &handovers;

	while (*link && *link != handover)
		link = &(*link)->next;
	if (*link)
		*link = handover->next;
	sd_bus_track_unref(handover->client);
	close_p(&handover->fd);
	free(handover);
}

static int on_client_gone(sd_bus_track *client, void *data)
{
	struct handover *handover = data;

	/* This also runs when the bus goes. The client may then be alive, so its task stays. */
	if (sd_bus_is_open(sd_bus_track_get_bus(client)) > 0 && is_starting(handover))
		ioctl(handover->fd, HYPLET_STOP, &(__u32){ 0 });
	handover_free(handover);
	return 1;
}

int handover_new(sd_bus_message *call, struct handover **ret)
{
	struct handover *handover cleanup(handover_free_p) = calloc(1, sizeof(*handover));

	if (!handover)
		return fail_memory();
	handover->fd = -1;
	if (sd_bus_track_new(sd_bus_message_get_bus(call), &handover->client, on_client_gone,
			     handover) < 0)
		return fail_memory();
	if (sd_bus_track_add_sender(handover->client, call) < 0)
		return fail(-EIO, "the caller has left the bus");
	*ret = take(handover);
	return 0;
}

void handover_begin(struct handover *handover, int fd)
{
	handover->fd = fcntl(fd, F_DUPFD_CLOEXEC, 3);
	handover->next = handovers;
	handovers = handover;
}

void handovers_end_started(void)
{
	for (struct handover *handover = handovers, *next; handover; handover = next) {
		next = handover->next;
		if (!is_starting(handover))
			handover_free(handover);
	}
}
