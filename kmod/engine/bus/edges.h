/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The timing of a bus on GPIO lines. Each wait counts from a time that is read after the edge, so
 * whatever delays the core can only make the clock slower.
 */
#ifndef ENGINE_BUS_EDGES_H
#define ENGINE_BUS_EDGES_H

#include "engine/job.h"
#include "port.h"

static inline struct pin_write pin_write_for(const struct offlet_pin *pin, bool active)
{
	return (struct pin_write){ pin->set, pin->chip, pin->offset,
				   (int)(active ^ pin->active_low) };
}

static __always_inline void write_pin(const struct pin_write *write)
{
	write->set(write->chip, write->offset, write->level);
}

/* The electrical level, with no regard to `active_low` */
static __always_inline bool read_level(const struct offlet_pin *pin)
{
	return pin->get(pin->chip, pin->offset) > 0;
}

/* What the @levels of a whole frame mean */
static __always_inline u32 bits_from_levels(const struct offlet_pin *pin, u32 levels)
{
	return levels ^ -pin->active_low;
}

/* Wait here for the time @at, if it is before @until. Otherwise leave it to a later poll. */
static __always_inline bool await_edge(struct engine *engine, struct transfer *transfer, u64 at,
				       u64 until)
{
	if (unlikely(at >= until)) {
		transfer->next_at = at;
		return false;
	}
	port_spin(engine, at);
	return true;
}

/* A driver keeps the bits of a byte in one word. They leave at its top and arrive at its bottom. */
#define OUTGOING_BIT(word) ((word) >> 31)

/* The word for a frame of @count bits. The 1 at its bottom moves up as they arrive. */
#define FRAME_WORD(bits, count) ((u32)(bits) << (32 - (count)) | 1)
#define FRAME_IS_WHOLE(word, count) ((word) & 1U << (count))

#endif
