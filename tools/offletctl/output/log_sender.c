// SPDX-License-Identifier: MIT
/* The client of the daemon's method AddPrints. */
#include "log_sender.h"

#define SEND_EVERY_NS 200000000
#define MOST_QUEUED (4 + HYPLET_MAX_MEMBERS) /* each member may send a batch at once */

void log_sender_add(struct log_sender *sender, const char *line)
{
	char **slot = &sender->batch[sender->count % LOG_BATCH];

	free(*slot);
	*slot = strdup(line);
	sender->count++;
}

/* This never waits. If the daemon or the bus has stalled, the batch is dropped. */
static void send_batch(struct log_sender *sender)
{
	size_t first = sender->count > LOG_BATCH ? sender->count - LOG_BATCH : 0;
	auto_message sd_bus_message *call = NULL;
	uint64_t queued = 0;
	char note[64];

	/* Nothing else runs this connection, so move along what earlier batches left queued. */
	while (*sender->bus && sd_bus_process(*sender->bus, NULL) > 0)
		;
	if (bus_new_call(sender->bus, sender->task, "AddPrints", &call) ||
	    sd_bus_get_n_queued_write(*sender->bus, &queued) < 0 || queued > MOST_QUEUED)
		return;
	sd_bus_message_set_expect_reply(call, false);
	sd_bus_message_set_auto_start(call, false);
	sd_bus_message_open_container(call, 'a', "s");
	snprintf(note, sizeof(note), "[%zu lines are only in the task's own output]", first);
	if (first)
		sd_bus_message_append(call, "s", note);
	for (size_t i = first; i < sender->count; i++) {
		const char *line = sender->batch[i % LOG_BATCH];

		sd_bus_message_append(call, "s", line ? line : "");
	}
	sd_bus_message_close_container(call);
	sd_bus_send(*sender->bus, call, NULL);
}

void log_sender_flush(struct log_sender *sender)
{
	if (!sender->count)
		return;
	sender->sent_ns = clock_ns(CLOCK_MONOTONIC);
	send_batch(sender);
	sender->count = 0;
}

bool log_sender_send_if_due(struct log_sender *sender)
{
	if (clock_ns(CLOCK_MONOTONIC) - sender->sent_ns >= SEND_EVERY_NS)
		log_sender_flush(sender);
	return sender->count > 0;
}

void log_sender_close(struct log_sender *sender)
{
	for (size_t i = 0; i < LOG_BATCH; i++)
		free(sender->batch[i]);
}
