/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* hyp_take() and hyp_can_take(), for own_services.h alone to include. */
#ifndef SERVICES_FEED_SERVICES_H
#define SERVICES_FEED_SERVICES_H

#include "uapi/feed_queue.h"

/* A dry spell is one underrun, however often the hyplet asks for the row that it lacks. */
static noinline int find_no_row(struct hyplet_shared *shared, u64 lacked_row, u64 released)
{
	struct hyplet_taker *taker = &shared->taker;

	WRITE_ONCE(taker->sought_row, lacked_row);
	if (!(released & FEED_IS_FLOWING) || taker->lacked_row == lacked_row)
		return 0;
	WRITE_ONCE(taker->lacked_row, lacked_row);
	WRITE_ONCE(taker->underruns, taker->underruns + 1);
	if (!taker->counts_underruns)
		shared->asks |= HYPLET_ASKS_TO_UNDERRUN;
	return 0;
}

static __always_inline int take_from(struct hyplet_shared *shared)
{
	const struct hyplet_taker *taker = &shared->taker;
	struct feed_queue *queue;
	u64 released, taken, left;
	const u64 *row;

	keep_in_register(taker);
	queue = (struct feed_queue *)taker->queue;
	if (unlikely(!queue))
		return 0;
	/* Pairs with the release in feed_queue_release(). */
	released = smp_load_acquire(&queue->released);
	taken = queue->taken;
	left = released / 2 - taken;
	if (unlikely(!left))
		return find_no_row(shared, taken + 1, released);

	row = (const u64 *)(taker->rows + taken % taker->capacity * taker->row_bytes);
	/* Unrolled, a column takes four instructions in place of six. */
#pragma GCC unroll 32
	for (size_t i = 0; i < HYPLET_MAX_VARIABLES; i++) {
		u64 *variable = (u64 *)taker->addresses[i];

		if (!variable)
			break;
		*variable = row[i];
	}
	/* Pairs with the acquire in feed_queue_length(). */
	smp_store_release(&queue->taken, taken + 1);
	if (released & FEED_IS_FLOWING && left <= queue->least)
		queue->least = left - 1;
	return 1;
}

static noinline int take_locally(void)
{
	struct hyplet_shared *shared = local_task_with_rows();

	return shared ? take_from(shared) : 0;
}

static int service_take(void)
{
	struct hyplet_shared *shared = arch_calling_task();

	if (shared)
		return take_from(shared);
	return take_locally();
}

static int has_row(const struct hyplet_shared *shared)
{
	const struct feed_queue *queue = (const struct feed_queue *)shared->taker.queue;

	return queue && READ_ONCE(queue->released) / 2 != READ_ONCE(queue->taken);
}

static noinline int can_take_locally(void)
{
	struct hyplet_shared *shared = local_task_with_rows();

	return shared ? has_row(shared) : 0;
}

static int service_can_take(void)
{
	const struct hyplet_shared *shared = arch_calling_task();

	if (shared)
		return has_row(shared);
	return can_take_locally();
}

#endif
