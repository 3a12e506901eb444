/* SPDX-License-Identifier: GPL-2.0-only */
/* A feed that the module keeps. The module reads only counters in its queue, and trusts none. */
#ifndef RESOURCES_KEPT_FEED_H
#define RESOURCES_KEPT_FEED_H

#include <linux/kref.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "engine/feed_keeper.h"

struct kept_feed {
	struct feed_keeper keeper;
	struct kref refs; /* the task's until it ends, and a sender's */
	bool is_closed;
	wait_queue_head_t wait;
	struct work_struct waker;
};

/* Copies a loop's rows from the caller, so call it without hyplet_lock. NULL for no feed. */
struct kept_feed *kept_feed_create(const struct hyplet_config *config, struct hyplet_seal *seal);

/* It may sleep, and accepts NULL. Mappings of the queue keep their pages. */
void kept_feed_put(struct kept_feed *feed);

/* In bytes, of whole pages */
u64 kept_feed_size(const struct kept_feed *feed);

/* For the monitor's tick: wake the sender, if it has something to do. */
void kept_feed_tend(struct kept_feed *feed);

/* The task has ended, for @reason. */
void kept_feed_close(struct kept_feed *feed, enum hyplet_reason reason);

#endif
