/* SPDX-License-Identifier: MIT */
/* A simulation pulls a feed's rows when they are wanted, so it never underruns for lack of time. */
#ifndef SIM_SIM_FEED_H
#define SIM_SIM_FEED_H

#include "common/feed/sender.h"

struct sim_part;

/*
 * It must put some rows, or finish the sender, or close it, and may block until it can. It is
 * called again and again until the queue is full, and never after a finish or a close.
 */
typedef void (*feed_refill)(void *context);

struct sim_feed {
	struct feed_sender *sender;
	feed_refill refill;
	void *context;
};

/* Call it after sim_file_open(). @sender must last until the run's end, and is the caller's to
 * close. */
int sim_feed_open(struct sim_part *part, struct feed_sender *sender, feed_refill refill,
		  void *context);

#endif
