// SPDX-License-Identifier: MIT
#include "sim_feed.h"

#include "engine/feed_keeper.h"
#include "local/local_feed.h"
#include "local/watchdog.h"
#include "sim_file.h"

static bool has_more(const struct feed_sender *sender)
{
	return feed_sender_is_open(sender) && !sender->is_finished;
}

/* This runs inside hyp_take(), so the watchdog must not count the wait for a slow input. */
static void top_up(struct local_task *task)
{
	const struct sim_part *part = (void *)((char *)task - offsetof(struct sim_part, task));
	const struct sim_feed *feed = &part->feed;
	const struct feed_keeper *keeper = task->job.feed;

	if (has_more(feed->sender) && !feed_queue_wants_sender(keeper->queue, keeper->capacity))
		return;
	watchdog_pause();
	while (has_more(feed->sender) && feed_queue_length(keeper->queue) < keeper->capacity)
		feed->refill(feed->context);
	if (!has_more(feed->sender)) {
		local_feed_tend(task);
		task->before_take = NULL;
	}
	watchdog_resume();
}

int sim_feed_open(struct sim_part *part, struct feed_sender *sender, feed_refill refill,
		  void *context)
{
	int err = local_feed_open(&part->task, sender);

	if (err)
		return err;
	part->feed = (struct sim_feed){ .sender = sender, .refill = refill, .context = context };
	part->task.before_take = top_up;
	return 0;
}
