// SPDX-License-Identifier: MIT
/* A weighted sum of two values. It also scales, shifts or inverts one. */
#include <math.h>
#include <offlet/hyplet.h>

#include "show.h"

HYP_BUDGET(2000);
HYP_PARAM(double, a, 0);
HYP_PARAM(double, b, 0);
HYP_PARAM(double, gain_a, 1);
HYP_PARAM(double, gain_b, 1);
HYP_PARAM(double, offset, 0);
HYP_VALUE(double, out);

long step(long now_ns, long inputs, long changed, long is_extra)
{
	double last_out = out;

	out = gain_a * a + gain_b * b + offset;
	/* A wire would clamp an infinity to its reader's range, which for a motor is full power. */
	if (isinf(out))
		out = NAN;
	show_if(differs(out, last_out));
	return 0;
}
