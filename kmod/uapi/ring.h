/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The rings of rows and prints. A writer never waits: with no room, it drops and counts. Counters
 * may hold anything, since user space can write them; slots are found by masking.
 */
#ifndef UAPI_RING_H
#define UAPI_RING_H

#include "include/freestanding.h"
#include "abi.h"

#define ROW_HEADER_WORDS (sizeof(struct hyplet_row) / sizeof(u64))

/* Returns whether there is room, and if so the position to fill before ring_publish(). */
static __always_inline bool ring_reserve(struct hyplet_ring *ring, u64 slots, u64 *position)
{
	u64 head = READ_ONCE(ring->head);

	/* Pairs with the release in ring_consume(): a slot is read before it is filled again. */
	if (head - smp_load_acquire(&ring->tail) >= slots - 1) {
		WRITE_ONCE(ring->lost, READ_ONCE(ring->lost) + 1);
		return false;
	}
	/* Pairs with the barrier in ring_was_overtaken(): head moves before the next slot does. */
	smp_wmb();
	*position = head;
	return true;
}

static __always_inline void ring_publish(struct hyplet_ring *ring, u64 position)
{
	/* Pairs with the acquire in ring_head(): the slot is filled before it is seen. */
	smp_store_release(&ring->head, position + 1);
}

/* Count a hyp_wake(). */
static __always_inline void ring_bell(struct hyplet_shared *shared)
{
	u64 wakes = READ_ONCE(shared->wakes) + 1;

	/* Pairs with the acquire in notify_waiters(): the hyplet's stores are in place. */
	smp_store_release(&shared->wakes, wakes);
	/* Pairs with the acquire in sum_of_news(). */
	smp_store_release(&shared->prints.bell, wakes);
}

static inline u64 ring_head(const struct hyplet_ring *ring)
{
	/* Pairs with the release in ring_publish(). */
	return smp_load_acquire(&ring->head);
}

/* For the ring's one owner: everything before @position has been read. */
static inline void ring_consume(struct hyplet_ring *ring, u64 position)
{
	/* Pairs with the acquire in ring_reserve(). */
	smp_store_release(&ring->tail, position);
}

/* For any other reader, after copying a slot: whether the writer may have come round to it. */
static inline bool ring_was_overtaken(const struct hyplet_ring *ring, u64 slots, u64 position)
{
	/* Pairs with the barrier in ring_reserve(). */
	smp_rmb();
	return READ_ONCE(ring->head) - position >= slots;
}

/* A row's slot is the next power of two words that holds it. */
static __always_inline unsigned int row_shift(u64 columns)
{
	return 64 - __builtin_clzll(ROW_HEADER_WORDS + columns - 1);
}

static __always_inline u64 row_slots(u64 columns)
{
	return HYPLET_ROW_WORDS >> row_shift(columns);
}

static __always_inline struct hyplet_row *row_at(struct hyplet_shared *shared, u64 columns,
						 u64 position)
{
	return (void *)&shared->row_words[(position << row_shift(columns)) % HYPLET_ROW_WORDS];
}

/* Returns a row that lacks only its values and ring_publish(), or NULL if it was dropped. */
static __always_inline struct hyplet_row *row_reserve(struct hyplet_shared *shared, u64 columns,
						      u64 time_ns, u64 *position)
{
	struct hyplet_row *row;

	if (!ring_reserve(&shared->rows, row_slots(columns), position))
		return NULL;
	row = row_at(shared, columns, *position);
	row->time_ns = time_ns;
	row->seq = *position + READ_ONCE(shared->rows.lost);
	row->nulls = 0;
	return row;
}

#endif
