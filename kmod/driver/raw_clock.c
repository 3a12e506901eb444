// SPDX-License-Identifier: GPL-2.0-only
#include "raw_clock.h"

#include <linux/clocksource.h>
#include <linux/timekeeping.h>

#include "arch.h"

/* As __clocksource_update_freq_scale() has them */
#define CONVERSION_SECONDS 600
#define ADJUSTMENT_PERCENT 11

struct timebase timebase;

void timebase_measure(void)
{
	u64 best = U64_MAX, best_ticks = 0, best_ns = 0;
	u32 mult, shift;

	/* Linux's rounding of the tick's length is worth microseconds an hour, so round alike. */
	clocks_calc_mult_shift(&mult, &shift, arch_counter_hz(), NSEC_PER_SEC, CONVERSION_SECONDS);
	for (; mult + (u64)mult * ADJUSTMENT_PERCENT / 100 > U32_MAX; shift--)
		mult >>= 1;

	/* Pair a reading of each clock, keeping the pair that was least disturbed. */
	for (int tries = 0; tries < 64; tries++) {
		u64 before = arch_counter(), ns = ktime_get_raw_ns();
		u64 took = arch_counter() - before;

		if (took < best) {
			best = took;
			best_ticks = before + took / 2;
			best_ns = ns;
		}
	}
	timebase_init(&timebase, mult, shift, best_ticks, best_ns);
}
