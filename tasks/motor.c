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

static long outputs;

static long begin_period(long now_ns)
{
	double width_ns = fabs(duty) * period_ns;
	long wanted_dir = duty < 0 ? dir : 0;

	/* Written so that a NaN is off too. */
	if (!(width_ns >= 1))
		return outputs & dir;
	/* A turn takes a period in which only `dir` changes, after one to end a full duty. */
	if ((outputs & dir) != wanted_dir)
		return outputs & out ? outputs & dir : wanted_dir;
	plan_end_of_pulse(now_ns, width_ns);
	return wanted_dir | out;
}

long step(long now_ns, long inputs, long changed, long is_extra)
{
	learn_period();
	if (is_extra)
		outputs &= ~out;
	else
		outputs = begin_period(now_ns);
	return outputs;
}
