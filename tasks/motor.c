// SPDX-License-Identifier: MIT
/* A DC motor's driver: one pulse in each of the task's periods, and a direction. */
#include <math.h>
#include <offlet/hyplet.h>

#include "duty_cycle.h"

HYP_BUDGET(2000);
HYP_OUTPUT(out);
HYP_OUTPUT(dir); /* active for a negative duty */
HYP_PARAM(double, duty, 0);
HYP_RANGE(duty, -1, 1);

static long outputs; /* as they are at the end of the period */

long step(long now_ns)
{
	long wanted_dir = duty < 0 ? dir : 0;
	double width_ns;

	/* This call's result would be ignored, and its edge would keep the next one's waiting too.
	 */
	if (hyp_edges_waiting())
		return outputs;
	learn_period();
	width_ns = fabs(duty) * period_ns;
	/* Written so that a NaN is off too. */
	if (!(width_ns >= 1)) {
		outputs &= dir;
		return outputs;
	}
	/* A turn takes a period in which only `dir` changes, after one to end a full duty. */
	if ((outputs & dir) != wanted_dir) {
		outputs = outputs & out ? outputs & dir : wanted_dir;
		return outputs;
	}
	outputs = wanted_dir | out;
	if (plan_end_of_pulse(now_ns, width_ns, wanted_dir))
		outputs = wanted_dir;
	return wanted_dir | out;
}
