/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A feed's queue, which three parties map. The *sender* puts rows in, and the hyplet takes them
 * out. The *keeper*, which is whatever runs the task, makes the queue and admits one sender at a
 * time. Any of the words here may hold anything, so each party finds a row with its own copies of
 * the capacity and the number of columns.
 */
#ifndef UAPI_FEED_QUEUE_H
#define UAPI_FEED_QUEUE_H

#include "include/freestanding.h"
#include "abi.h"

/*
 * `released` is twice the number of rows that the hyplet may have taken in all, plus this bit while
 * more are to come. Running dry is an underrun only with the bit set. They share a word so that
 * the hyplet can't see a feed's end without its last rows.
 */
#define FEED_IS_FLOWING 1ULL

struct feed_queue {
	/* The sender writes these, or the keeper while there is none. */
	u64 released; /* first, which saves hyp_take() an instruction */
	u64 written; /* rows, in all */
	u64 is_finished;

	/* The hyplet writes these. */
	u64 taken own_cache_line; /* rows, in all */
	u64 least; /* as in struct hyplet_feed_status */

	/* The keeper writes these for each sender. */
	u64 abi own_cache_line; /* HYPLET_ABI */
	u64 capacity; /* in rows */
	u64 is_closed; /* the task has ended */
	u64 reason; /* why, as an enum hyplet_reason */
	char task[HYPLET_NAME_SIZE];
	struct hyplet_columns columns;

	u64 words[] own_cache_line;
};

/* How many rows the queue of such a task holds */
static inline u64 feed_capacity(const struct hyplet_config *config, u64 loop_rows)
{
	if (config->feed.repeats)
		return loop_rows;
	return config->feed.capacity ? config->feed.capacity : HYPLET_DEFAULT_FEED_ROWS;
}

static inline u64 feed_queue_size(u64 capacity, u64 columns)
{
	return sizeof(struct feed_queue) + capacity * columns * sizeof(u64);
}

/* The rows that are put and not yet taken */
static inline u64 feed_queue_length(const struct feed_queue *queue)
{
	/* Pairs with the release in take_from(): a row is read before its place is filled again. */
	u64 taken = smp_load_acquire(&queue->taken);

	return READ_ONCE(queue->written) - taken;
}

/* Let the hyplet have every row that is written. The first time, this begins the feed. */
static inline void feed_queue_release(struct feed_queue *queue, bool more_will_come)
{
	u64 released = READ_ONCE(queue->written) * 2;

	if (!(READ_ONCE(queue->released) & FEED_IS_FLOWING))
		WRITE_ONCE(queue->least,
			   more_will_come ? feed_queue_length(queue) : HYPLET_NEVER_FLOWED);
	if (more_will_come)
		released |= FEED_IS_FLOWING;
	/* Pairs with the acquire in take_from(): the rows are whole before they are seen. */
	smp_store_release(&queue->released, released);
}

/*
 * Whether the sender has something to do: rows to put, or after its finish the news that all are
 * taken. It isn't woken for every row, but soon enough that the queue stays nearly full.
 */
static inline bool feed_queue_wants_sender(const struct feed_queue *queue, u64 capacity)
{
	u64 length = feed_queue_length(queue);

	if (READ_ONCE(queue->is_finished))
		return length == 0;
	/* Until it is quite full, a feed doesn't begin. */
	if (!(READ_ONCE(queue->released) & FEED_IS_FLOWING))
		return length < capacity;
	return length < capacity - capacity / 64;
}

#endif
