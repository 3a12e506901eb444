// SPDX-License-Identifier: GPL-2.0-only
#include "raw_clock.h"

#include <linux/clocksource.h>
#include <linux/module.h>
#include <linux/timekeeping.h>

#include "arch.h"

/* As __clocksource_update_freq_scale() has them */
#define CONVERSION_SECONDS 600
#define ADJUSTMENT_PERCENT 11

struct timebase timebase;
struct hyplet_clock_costs clock_costs;

module_param_named(clock_read_ns, clock_costs.read_ns, uint, 0444);
MODULE_PARM_DESC(clock_read_ns, "Measured at load: a read of the counter, if firmware answers it");
module_param_named(timer_set_ns, clock_costs.timer_ns, uint, 0444);
MODULE_PARM_DESC(timer_set_ns, "Measured at load: a setting of the timer, if firmware does that");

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
	clock_costs = arch_clock_costs();
}
