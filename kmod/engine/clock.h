/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Counter ticks and nanoseconds. Nothing inline here divides. */
#ifndef ENGINE_CLOCK_H
#define ENGINE_CLOCK_H

#include "include/freestanding.h"
#include "uapi/hyplet.h"

/* A tick lasts mult / 2^shift ns, as it does for Linux's own raw clock. */
struct timebase {
	struct hyplet_clock clock;
	u32 mult;
	u32 shift;
};

static __always_inline u64 clock_span_ns(const struct hyplet_clock *clock, u64 ticks)
{
	return ticks * clock->whole + (u64)(((u128)ticks * clock->fraction) >> 64);
}

static __always_inline u64 clock_time_ns(const struct hyplet_clock *clock, u64 ticks)
{
	return clock->offset_ns + clock_span_ns(clock, ticks);
}

/* The counter read @ticks at the time @ns. */
void timebase_init(struct timebase *base, u32 mult, u32 shift, u64 ticks, u64 ns);

/* The ticks in @ns / @divisor nanoseconds, with 64 bits after the binary point. */
u128 timebase_exact_ticks(const struct timebase *base, u64 ns, u64 divisor);

/* The ticks in @ns, rounded up. It is cheap enough for a held core. */
u64 timebase_ticks(const struct timebase *base, u64 ns);

#endif
