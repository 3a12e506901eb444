/* SPDX-License-Identifier: MIT */
/* A task's prints go to stderr, and to the daemon for `offletctl logs`. */
#ifndef OUTPUT_PRINTS_H
#define OUTPUT_PRINTS_H

#include "common/bus/bus.h"

#define PRINTS_BATCH 200

struct prints {
	const char *task; /* NULL to tell the daemon nothing */
	sd_bus *bus;
	uint64_t sent_ns;
	size_t count; /* since then; only the last PRINTS_BATCH are kept */
	char *batch[PRINTS_BATCH];
};

void prints_drain(struct prints *prints, struct hyplet_shared *shared);

/* Send what waits, unless some was sent a moment ago. Returns whether some still waits. */
bool prints_send(struct prints *prints, bool at_once);
void prints_close(struct prints *prints);

#endif
