// SPDX-License-Identifier: MIT
/* A first-order low-pass filter, as a resistor and a capacitor make. */
#include <math.h>
#include <offlet/hyplet.h>

#include "show.h"
#include "time_step.h"

HYP_BUDGET(5000); /* expm1() is in another library, whose pages may be cold */
HYP_PARAM(double, in, 0);
HYP_PARAM(double, hz, 10); /* the corner frequency; 0 holds the output */
HYP_RANGE(hz, 0, 1e9);
HYP_VALUE(double, out);

/* How much of the way to the input one call goes. This form is stable at any frequency. */
static double share_of_call(double step_s)
{
	static double known_radians, share;
	double radians = 2 * M_PI * hz * step_s;

	if (radians != known_radians) {
		known_radians = radians;
		share = -expm1(-radians);
	}
	return share;
}

long step(long now_ns, long a, long b, long c)
{
	static double level;
	double last_out = out;
	double next = level + share_of_call(time_step_s(now_ns)) * (in - level);

	/* A bad input is passed on, for whatever reads `out` to go safe, but is not remembered. */
	if (isfinite(next)) {
		level = next;
		out = next;
	} else {
		out = NAN;
	}
	show_if(differs(out, last_out));
	return 0;
}
