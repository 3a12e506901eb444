/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* From nanoseconds to counter ticks. uapi/clock.h goes the other way. */
#ifndef ENGINE_TIMEBASE_H
#define ENGINE_TIMEBASE_H

#include "uapi/clock.h"

/* A tick lasts mult / 2^shift ns, as it does for Linux's own raw clock. */
struct timebase {
	struct hyplet_clock clock;
	u32 mult;
	u32 shift;
};

/* The counter read @ticks at the time @ns. */
void timebase_init(struct timebase *base, u32 mult, u32 shift, u64 ticks, u64 ns);

/* The ticks in @ns / @divisor nanoseconds, with 64 bits after the binary point. */
u128 timebase_exact_ticks(const struct timebase *base, u64 ns, u64 divisor);

/* The ticks in @ns, rounded up. It is cheap enough for a held core. */
u64 timebase_ticks(const struct timebase *base, u64 ns);

#endif
