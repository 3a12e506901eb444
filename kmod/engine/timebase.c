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

/* Unless a tick is a nanosecond, the origin is a tick early. That rounds every time up. */
struct tick_rate timebase_tick_rate(const struct timebase *base)
{
	u128 rate = ratio(1ULL << base->shift, base->mult);
	u64 early_ns = rate == (u128)1 << 64 ? 0 : base->clock.whole + 1;

	return (struct tick_rate){ (u64)(rate >> 64), (u64)rate, base->clock.offset_ns - early_ns };
}
