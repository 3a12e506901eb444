// SPDX-License-Identifier: MIT
/* Follow a target as fast as a speed and an acceleration allow, and come to rest exactly on it. */
#include <float.h>
#include <math.h>
#include <offlet/hyplet.h>

#include "show.h"
#include "time_step.h"

HYP_BUDGET(2000);
HYP_PARAM(double, target, 0);
HYP_PARAM(double, speed, 1); /* units a second; 0 pauses */
HYP_RANGE(speed, 0, 1e18);
HYP_PARAM(double, acceleration, 0); /* units a second, each second; 0 is no limit */
HYP_RANGE(acceleration, 0, 1e18);
HYP_VALUE(double, out);

/* A stride is how far `out` moves in one call. */

/*
 * The longest stride after which strides that each shrink by @change end exactly at @distance. With
 * n more to come, they add up to (n + 1) * stride - change * n * (n + 1) / 2.
 */
static double longest_stride(double distance, double change)
{
	double n = floor((sqrt(1 + 8 * distance / change) - 1) / 2);

	if (!isfinite(n))
		return distance;
	return distance / (n + 1) + change * n / 2;
}

/* Strides are positive towards the goal, which is @distance away. */
static double next_stride(double last, double distance, double step_s)
{
	double change = acceleration * step_s * step_s;
	double wanted, rounding;

	if (acceleration == 0)
		return fmin(distance, speed * step_s);
	wanted = fmin(longest_stride(distance, change), speed * step_s);
	/* Braking may make up for the rounding of `out`, which could else carry it past the goal.
	 */
	rounding = 4 * DBL_EPSILON * (fabs(out) + fabs(last));
	if (wanted < last - change - rounding)
		return last - change;
	return fmin(wanted, last + change);
}

static void advance(double goal, double step_s)
{
	static double velocity;
	double towards = goal < out ? -1 : 1;
	double distance = fabs(goal - out);
	double stride = next_stride(towards * velocity * step_s, distance, step_s);

	velocity = towards * stride / step_s;
	if (stride == distance)
		out = goal;
	else
		out += towards * stride;
}

long step(long now_ns, long a, long b, long c)
{
	double last_out = out, step_s = time_step_s(now_ns);

	/* With no sane target it winds down, since holding on could leave a motor running. */
	if (step_s > 0)
		advance(isfinite(target) ? target : 0, step_s);
	show_if(out != last_out);
	return 0;
}
