/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The keeper of a feed's queue (uapi/feed_queue.h): the part that is the same in every runtime. It
 * runs in Linux or in a process, and is never real-time.
 */
#ifndef ENGINE_FEED_KEEPER_H
#define ENGINE_FEED_KEEPER_H

#include "uapi/feed_queue.h"

struct feed_keeper {
	struct feed_queue *queue;
	const struct hyplet_taker *taker; /* only while the task's rings exist */
	const struct hyplet_config *config;
	struct hyplet_columns columns;
	u64 capacity;
	u64 first_row; /* of the latest sender */
	bool has_sender;
	bool is_broken; /* the latest sender that put any rows left without finishing */
};

/*
 * The caller has filled in `queue`, `config`, `columns` and `capacity`, and zeroed the rest and the
 * queue. A loop's rows must be in place. @address is where the hyplet sees the queue.
 */
void feed_keeper_init(struct feed_keeper *keeper, struct hyplet_taker *taker, u64 address);

/*
 * Take a new sender, for a task that runs. It returns -EROFS for a loop, -EBUSY if there is a
 * sender already, and -EPIPE if the last one broke off and the hyplet has not got over that. Only
 * one call may be under way at a time.
 */
int feed_keeper_admit(struct feed_keeper *keeper);

/* The sender has closed its descriptor, or died. This and the next need no lock, and no rings. */
void feed_keeper_lose_sender(struct feed_keeper *keeper);

/* The task has ended, for @reason. */
void feed_keeper_close(struct feed_keeper *keeper, enum hyplet_reason reason);

void feed_keeper_report(const struct feed_keeper *keeper, struct hyplet_feed_status *status);

#endif
