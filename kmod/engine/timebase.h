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

/* The same conversion with no division, for a path where each instruction counts */
struct tick_rate {
	u64 whole; /* ticks in a nanosecond */
	u64 fraction;
	u64 origin_ns;
};

struct tick_rate timebase_tick_rate(const struct timebase *base);

/* What the counter reads at the time @ns, or a tick later. @ns must not be before it began. */
static __always_inline u64 tick_rate_wrapping(const struct tick_rate *rate, u64 ns)
{
	u64 span_ns = ns - rate->origin_ns;

	return span_ns * rate->whole + (u64)(((u128)span_ns * rate->fraction) >> 64);
}

/* The same for any time. It is signed, as hyplets have it. */
static inline u64 tick_rate_counter_at(const struct tick_rate *rate, u64 ns)
{
	return (s64)ns < (s64)rate->origin_ns ? 0 : tick_rate_wrapping(rate, ns);
}

#endif
