// SPDX-License-Identifier: GPL-2.0-only
#include "kept_feed.h"

#include <linux/mm.h>
#include <linux/uaccess.h>

#include "support/support.h"

/* This also terminates each name. */
static bool columns_are_valid(struct hyplet_columns *columns)
{
	if (columns->count > HYPLET_MAX_VARIABLES)
		return false;
	for (u64 i = 0; i < columns->count; i++) {
		columns->at[i].name[HYPLET_WORD_SIZE - 1] = '\0';
		if (columns->at[i].type > HYPLET_DOUBLE)
			return false;
	}
	return true;
}

static bool loop_is_valid(const struct hyplet_config *config, const struct hyplet_seal *seal)
{
	if (!config->feed.repeats)
		return !seal->loop_rows;
	return seal->loop_rows &&
	       seal->loop_rows <= HYPLET_MAX_LOOP_BYTES / sizeof(u64) / seal->columns.count;
}

/* The monitor's own worker may be kept waiting for hyplet_lock, and a sender must not be. */
static void wake_sender(struct work_struct *work)
{
	wake_up_interruptible(&container_of(work, struct kept_feed, waker)->wait);
}

static int make_queue(struct kept_feed *feed, const struct hyplet_seal *seal)
{
	struct feed_keeper *keeper = &feed->keeper;

	keeper->queue = memory_alloc_mappable(kept_feed_size(feed));
	if (!keeper->queue)
		return -ENOMEM;
	if (copy_from_user(keeper->queue->words, u64_to_user_ptr(seal->loop),
			   seal->loop_rows * keeper->columns.count * sizeof(u64)))
		return -EFAULT;
	return 0;
}

struct kept_feed *kept_feed_create(const struct hyplet_config *config, struct hyplet_seal *seal)
{
	struct kept_feed *feed;
	int err;

	if (!seal->columns.count)
		return NULL;
	if (!columns_are_valid(&seal->columns) || !loop_is_valid(config, seal))
		return ERR_PTR(
			refuse(seal->why, -EINVAL, "the feed's columns or loop are not valid"));
	feed = memory_alloc(sizeof(*feed));
	if (!feed)
		return ERR_PTR(-ENOMEM);
	kref_init(&feed->refs);
	init_waitqueue_head(&feed->wait);
	INIT_WORK(&feed->waker, wake_sender);
	feed->keeper.config = config;
	feed->keeper.columns = seal->columns;
	feed->keeper.capacity = feed_capacity(config, seal->loop_rows);
	err = make_queue(feed, seal);
	if (err) {
		kept_feed_put(feed);
		return ERR_PTR(err);
	}
	return feed;
}

static void kept_feed_free(struct kref *refs)
{
	struct kept_feed *feed = container_of(refs, struct kept_feed, refs);

	cancel_work_sync(&feed->waker);
	memory_free(feed->keeper.queue);
	memory_free(feed);
}

void kept_feed_put(struct kept_feed *feed)
{
	if (feed)
		kref_put(&feed->refs, kept_feed_free);
}

u64 kept_feed_size(const struct kept_feed *feed)
{
	return PAGE_ALIGN(feed_queue_size(feed->keeper.capacity, feed->keeper.columns.count));
}

void kept_feed_tend(struct kept_feed *feed)
{
	/*
	 * A sender that begins to wait just too late for this look is seen at the next tick. The
	 * work queue is unbound, since a real-time thread may be spinning on the tick's own CPU.
	 */
	if (waitqueue_active(&feed->wait) &&
	    feed_queue_wants_sender(feed->keeper.queue, feed->keeper.capacity))
		queue_work(system_dfl_wq, &feed->waker);
}

void kept_feed_close(struct kept_feed *feed, enum hyplet_reason reason)
{
	feed_keeper_close(&feed->keeper, reason);
	WRITE_ONCE(feed->is_closed, true);
	wake_up_interruptible(&feed->wait);
}
