// SPDX-License-Identifier: MIT
/* A PID controller with feed-forward, whose integral doesn't wind up at the limit. */
#include <float.h>
#include <math.h>
#include <offlet/hyplet.h>

#include "show.h"
#include "time_step.h"

HYP_BUDGET(2000);
/* These two have no range, which would turn an infinity on a wire into a plausible number. */
HYP_PARAM(double, command, 0);
HYP_PARAM(double, feedback, 0);
HYP_PARAM(double, p, 0);
HYP_PARAM(double, i, 0); /* output a second, for each unit of error */
HYP_PARAM(double, d, 0); /* output for each unit of error a second */
HYP_PARAM(double, feed_forward, 0); /* output for each unit of command */
HYP_PARAM(double, limit, 0); /* of the output, either way; 0 is none */
HYP_RANGE(limit, 0, DBL_MAX);
HYP_PARAM(double, enable, 1); /* a double, so that any value can be wired to it */
HYP_VALUE(double, out);
HYP_VALUE(double, error);

/* In units of the output, so that a new `i` changes how it grows and doesn't make it jump */
static double integral;

/* 1 or -1 if the last output was cut to the limit on that side, and otherwise 0 */
static int saturated;

static void integrate(double step_s)
{
	double growth = i * error * step_s;

	/* One wild reading must not leave an integral that takes hours to run down. */
	if (limit > 0)
		growth = fmax(-2 * limit, fmin(growth, 2 * limit));
	if (i == 0)
		integral = 0;
	else if (growth * saturated <= 0)
		integral += growth;
}

static double derivative(double last_error, double step_s)
{
	if (d == 0 || step_s == 0 || !isfinite(last_error))
		return 0;
	return d * (error - last_error) / step_s;
}

static double rest(void)
{
	integral = 0;
	saturated = 0;
	return 0;
}

static double control(double last_error, double step_s)
{
	double sum;

	if (enable == 0 || !isfinite(enable) || !isfinite(error) || !isfinite(i))
		return rest();
	integrate(step_s);
	sum = p * error + integral + derivative(last_error, step_s) + feed_forward * command;
	if (!isfinite(sum))
		return rest();
	saturated = 0;
	if (limit == 0 || fabs(sum) <= limit)
		return sum;
	saturated = sum > 0 ? 1 : -1;
	return saturated * limit;
}

long step(long now_ns, long a, long b, long c)
{
	double last_out = out, last_error = error;

	error = command - feedback;
	out = control(last_error, time_step_s(now_ns));
	show_if(out != last_out || differs(error, last_error));
	return 0;
}
