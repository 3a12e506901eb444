// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "feed_keeper.h"

void feed_keeper_init(struct feed_keeper *keeper, struct hyplet_taker *taker, u64 address)
{
	keeper->taker = taker;
	taker->queue = address;
	taker->capacity = keeper->capacity;
	taker->rows = address + offsetof(struct feed_queue, words);
	taker->row_bytes = keeper->columns.count * sizeof(u64);
	taker->counts_underruns = keeper->config->feed.counts_underruns;
	keeper->queue->least = HYPLET_NEVER_FLOWED;
	/* A loop is a finished feed that is too long ever to end, and whose places are never
	 * refilled. */
	if (keeper->config->feed.repeats)
		keeper->queue->released = ~FEED_IS_FLOWING;
}

/*
 * New rows must not follow on from half a trajectory as if nothing had happened. So the hyplet must
 * first have run dry, which is counted, and have survived that.
 */
static bool has_got_over_break(const struct feed_keeper *keeper)
{
	return keeper->config->feed.counts_underruns &&
	       READ_ONCE(keeper->taker->lacked_row) == READ_ONCE(keeper->queue->written) + 1;
}

int feed_keeper_admit(struct feed_keeper *keeper)
{
	struct feed_queue *queue = keeper->queue;

	if (keeper->config->feed.repeats)
		return -EROFS;
	/* Pairs with the release in feed_keeper_lose_sender(): how it left is known. */
	if (smp_load_acquire(&keeper->has_sender))
		return -EBUSY;
	if (keeper->is_broken && !has_got_over_break(keeper))
		return -EPIPE;

	/* An earlier sender could have overwritten any of these. */
	queue->abi = HYPLET_ABI;
	queue->capacity = keeper->capacity;
	queue->is_closed = false;
	memcpy(queue->task, keeper->config->name, sizeof(queue->task));
	queue->columns = keeper->columns;

	keeper->first_row = READ_ONCE(queue->written);
	WRITE_ONCE(queue->is_finished, false);
	WRITE_ONCE(queue->released, keeper->first_row * 2);
	WRITE_ONCE(keeper->has_sender, true);
	return 0;
}

void feed_keeper_lose_sender(struct feed_keeper *keeper)
{
	struct feed_queue *queue = keeper->queue;

	/*
	 * A sender that put nothing has changed nothing. Once a feed has begun, the hyplet gets all
	 * that was put, even if the sender died in the middle of putting or of finishing.
	 */
	if (READ_ONCE(queue->written) != keeper->first_row) {
		bool is_broken = !READ_ONCE(queue->is_finished);
		u64 released = READ_ONCE(queue->released);

		/* To cancel a feed must not set it going, so only its underrun is left. */
		if (is_broken && !(released & FEED_IS_FLOWING))
			WRITE_ONCE(queue->written, keeper->first_row);
		WRITE_ONCE(keeper->is_broken, is_broken);
		if (released != READ_ONCE(queue->written) * 2 || is_broken)
			feed_queue_release(queue, is_broken);
	}
	/* Pairs with the acquire in feed_keeper_admit(). */
	smp_store_release(&keeper->has_sender, false);
}

void feed_keeper_close(struct feed_keeper *keeper, enum hyplet_reason reason)
{
	WRITE_ONCE(keeper->queue->reason, reason);
	/* Pairs with the acquire in has_task_ended(). */
	smp_store_release(&keeper->queue->is_closed, true);
}

static enum hyplet_feed_state state_of(const struct feed_keeper *keeper)
{
	const struct feed_queue *queue = keeper->queue;

	if (keeper->config->feed.repeats)
		return HYPLET_FEED_LOOPING;
	if (!READ_ONCE(keeper->has_sender)) {
		if (READ_ONCE(keeper->is_broken))
			return HYPLET_FEED_BROKEN;
		return READ_ONCE(queue->written) ? HYPLET_FEED_FINISHED : HYPLET_FEED_WAITING;
	}
	if (READ_ONCE(queue->is_finished))
		return HYPLET_FEED_FINISHED;
	if (READ_ONCE(queue->released) & FEED_IS_FLOWING)
		return HYPLET_FEED_FLOWING;
	return HYPLET_FEED_FILLING;
}

void feed_keeper_report(const struct feed_keeper *keeper, struct hyplet_feed_status *status)
{
	u64 length = feed_queue_length(keeper->queue), least = READ_ONCE(keeper->queue->least);

	status->columns = keeper->columns;
	status->state = state_of(keeper);
	status->capacity = keeper->capacity;
	/* The two counters are read a moment apart, so their difference can be too large. */
	if (keeper->config->feed.repeats || length > keeper->capacity)
		length = keeper->capacity;
	status->queued = length;
	status->least = least <= keeper->capacity ? least : HYPLET_NEVER_FLOWED;
	status->taken = READ_ONCE(keeper->queue->taken);
}
