/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* From nanoseconds to counter ticks. uapi/clock.h goes the other way. */
#ifndef ENGINE_TIMEBASE_H
#define ENGINE_TIMEBASE_H

#include "uapi/clock.h"

/* A tick lasts mult / 2^shift ns, as it does for Linux's own raw clock. */
struct timebase {
	struct hyplet_clock clock;
	u128 ticks_per_ns; /* with 64 bits of fraction */
	u32 mult;
	u32 shift;
};

/* The counter read @ticks at the time @ns. */
void timebase_init(struct timebase *base, u32 mult, u32 shift, u64 ticks, u64 ns);

/* The ticks in @ns / @divisor nanoseconds, with 64 bits after the binary point. */
u128 timebase_exact_ticks(const struct timebase *base, u64 ns, u64 divisor);

/* The ticks in @ns, rounded up. It is cheap enough for a held core. */
u64 timebase_ticks(const struct timebase *base, u64 ns);

/* No time is later, so that sums of ticks can't wrap. It is 36 years after the counter began. */
#define TIMEBASE_LAST_NS (1ULL << 60)

/* What the counter reads when the time @ns has just come. This one doesn't divide. */
static __always_inline u64 timebase_counter_at(const struct timebase *base, u64 ns)
{
	u64 span_ns = ns - base->clock.offset_ns;

	if (unlikely(span_ns > TIMEBASE_LAST_NS))
		span_ns = (s64)ns > (s64)base->clock.offset_ns ? TIMEBASE_LAST_NS : 0;
	return (u64)((span_ns * base->ticks_per_ns + ~0ULL) >> 64);
}

#endif
