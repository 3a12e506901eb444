/* SPDX-License-Identifier: MIT */
/* Sends a task's prints to the daemon in batches, so that `offletctl logs` can show them. */
#ifndef OUTPUT_LOG_SENDER_H
#define OUTPUT_LOG_SENDER_H

#include "common/bus/bus.h"

#define LOG_BATCH 200

struct log_sender {
	/* Set these two before any line is sent. The senders of a circuit share a connection. */
	const char *task;
	sd_bus **bus;

	uint64_t sent_ns;
	size_t count; /* of lines added since then; only the last LOG_BATCH are kept */
	char *batch[LOG_BATCH];
};

void log_sender_add(struct log_sender *sender, const char *line);

/* Sends the waiting lines, unless some were sent a moment ago. Returns whether any still wait. */
bool log_sender_send_if_due(struct log_sender *sender);
void log_sender_flush(struct log_sender *sender);

/* The connection is left to its owner. */
void log_sender_close(struct log_sender *sender);

#endif
