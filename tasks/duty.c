// SPDX-License-Identifier: MIT
/* PWM for a load that has no direction, such as a heater, a fan or a lamp. */
#include <offlet/hyplet.h>

#include "duty_cycle.h"

HYP_BUDGET(2000);
HYP_OUTPUT(out);
HYP_PARAM(double, duty, 0);
HYP_RANGE(duty, 0, 1);

long step(long now_ns)
{
	double width_ns;

	/* This call's result would be ignored, and its edge would keep the next one's waiting too.
	 */
	if (hyp_edges_waiting())
		return 0;
	learn_period();
	width_ns = duty * period_ns;
	/* Written so that a NaN is off too. */
	if (!(width_ns >= 1))
		return 0;
	plan_end_of_pulse(now_ns, width_ns, 0);
	return out;
}
