// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "timebase.h"

/* @top * 2^64 / @bottom, by long division: the kernel has no 128-bit divide. */
static u128 ratio(u128 top, u128 bottom)
{
	u128 quotient = 0, rest = 0;

	for (int bit = 0; bit < 128 + 64; bit++) {
		rest = rest << 1 | top >> 127;
		top <<= 1;
		quotient <<= 1;
		if (rest >= bottom) {
			rest -= bottom;
			quotient |= 1;
		}
	}
	return quotient;
}

/* The offset is chosen so that clock_time_ns() gives @ns for @ticks. */
void timebase_init(struct timebase *base, u32 mult, u32 shift, u64 ticks, u64 ns)
{
	u128 tick_ns = ratio(mult, 1ULL << shift);

	base->mult = mult;
	base->shift = shift;
	base->ticks_per_ns = ratio(1ULL << shift, mult);
	base->clock.whole = (u64)(tick_ns >> 64);
	base->clock.fraction = (u64)tick_ns;
	base->clock.offset_ns = ns - clock_span_ns(&base->clock, ticks);
}

u128 timebase_exact_ticks(const struct timebase *base, u64 ns, u64 divisor)
{
	return ratio((u128)ns * (1ULL << base->shift), (u128)divisor * base->mult);
}

/* This is (ns << shift) / mult in two parts, since the shift alone could overflow. */
u64 timebase_ticks(const struct timebase *base, u64 ns)
{
	u64 rest = ns % base->mult;

	return (ns / base->mult << base->shift) +
	       ((rest << base->shift) + base->mult - 1) / base->mult;
}
