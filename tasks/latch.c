// SPDX-License-Identifier: MIT
/* Remember that something went wrong, such as an emergency stop, until someone resets it. */
#include <offlet/hyplet.h>
#include <stdbool.h>

#include "show.h"

/*
 * A wired parameter has its initial value until its source has run. If that were 0, a reset button
 * that is stuck down would then seem to rise.
 */
#define NO_VALUE (-1)

HYP_BUDGET(2000);
/* Doubles, so that any value can be wired to them */
HYP_PARAM(double, trip, 0); /* anything but 0 trips, even a NaN */
HYP_PARAM(double, reset, NO_VALUE);
HYP_PARAM(long, start_tripped, 1); /* so that a restart is no way round a reset */
HYP_RANGE(start_tripped, 0, 1);
HYP_VALUE(long, tripped);

static bool is_first_call = true;

/*
 * A first value of `reset` that is above 0 is a rise if `offletctl set` gave it, but not if a wire
 * did. A `set` of something else may have come at the same moment, so the value is put aside for
 * one call. Only a wire brings it back.
 */
static bool first_reset_was_set(double last_reset)
{
	static double put_aside;
	static long last_set_ns;
	bool has_new_set = hyp_last_set_ns() != last_set_ns;
	bool was_set = put_aside > 0 && reset == NO_VALUE;

	last_set_ns = hyp_last_set_ns();
	if (put_aside > 0) {
		if (was_set)
			reset = put_aside;
		put_aside = 0;
	} else if (last_reset == NO_VALUE && reset > 0 && has_new_set && !is_first_call &&
		   trip == 0) {
		put_aside = reset;
		reset = NO_VALUE;
	}
	return was_set;
}

static bool reset_has_risen(void)
{
	static double last_reset = NO_VALUE;
	bool has_risen = first_reset_was_set(last_reset) || (last_reset == 0 && reset > 0);

	last_reset = reset;
	return has_risen;
}

long step(long now_ns, long a, long b, long c)
{
	long was_tripped = tripped;

	if (is_first_call && start_tripped) {
		tripped = 1;
		hyp_print_integers("tripped from the start; raise reset from 0 to 1 to clear it");
	}
	if (reset_has_risen())
		tripped = 0;
	if (trip != 0)
		tripped = 1;
	is_first_call = false;
	show_if(tripped != was_tripped);
	return 0;
}
