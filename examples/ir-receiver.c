// SPDX-License-Identifier: MIT
/*
 * An infrared receiver module, for `offletctl simulate --plant`. Like a real one it strips the
 * carrier, lags a few of its periods, and ignores steady light and other frequencies.
 */
#include <offlet/hyplet.h>

HYP_INPUT(light);
HYP_OUTPUT(out); /* active during a burst */

/* Around the 26.3 us of 38 kHz, with room for a sample of 2 us */
#define SHORTEST_PERIOD_NS 23000
#define LONGEST_PERIOD_NS 30000

#define PERIODS_TO_LOCK 6
#define HOLD_NS 200000

long step(long now_ns, long inputs, long changed, long is_extra)
{
	static long rose_ns, good_periods, active_until_ns;

	if (inputs & changed & light) {
		long period_ns = now_ns - rose_ns;

		rose_ns = now_ns;
		if (period_ns >= SHORTEST_PERIOD_NS && period_ns <= LONGEST_PERIOD_NS)
			good_periods++;
		else
			good_periods = 0;
		if (good_periods >= PERIODS_TO_LOCK)
			active_until_ns = now_ns + HOLD_NS;
	}
	return now_ns < active_until_ns ? out : 0;
}
