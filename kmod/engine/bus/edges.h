/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The timing of a bus on GPIO lines. Each wait counts from a time that is read after the edge, so
 * whatever delays the core can only make the clock slower.
 */
#ifndef ENGINE_BUS_EDGES_H
#define ENGINE_BUS_EDGES_H

#include "engine/job.h"
#include "port.h"

/* Wait here for the time @at, if it is before @until. Otherwise leave it to a later poll. */
static __always_inline bool await_edge(struct job *job, u64 at, u64 until)
{
	if (at >= until) {
		job->transfer.next_at = at;
		return false;
	}
	port_spin(job->engine, at);
	return true;
}

/* A driver keeps the bits of a byte in one word. They leave at its top and arrive at its bottom. */
#define OUTGOING_BIT(word) ((word) >> 31)

/* The word for a frame of @count bits. The 1 at its bottom moves up as they arrive. */
#define FRAME_WORD(bits, count) ((u32)(bits) << (32 - (count)) | 1)
#define FRAME_IS_WHOLE(word, count) ((word) & 1U << (count))

/* In transfer->level: the data line must be set for the next bit, whatever that is. */
#define LEVEL_UNKNOWN 2

#endif
