// SPDX-License-Identifier: MIT
/* A DC motor's driver: one pulse in each of the task's periods, and a direction. */
#include <math.h>
#include <offlet/hyplet.h>
#include <stdbool.h>

HYP_BUDGET(2000);
HYP_OUTPUT(out);
HYP_OUTPUT(dir); /* active for a negative duty */
HYP_PARAM(double, duty, 0);
HYP_RANGE(duty, -1, 1);

/* The call that ends a pulse takes time, so with a shorter gap every cycle would start later. */
#define SHORTEST_GAP_NS 1000

static long outputs;
static double period_ns;

static void learn_period(void)
{
	static bool has_asked;

	if (has_asked)
		return;
	has_asked = true;
	period_ns = hyp_period_ns();
	if (period_ns == 0)
		hyp_print_integers("off: the task has no period; give it a rate, such as 20kHz");
}

/* Gaps that are too short to make are saved up, which keeps the mean duty right. */
static void plan_end_of_pulse(long now_ns, double width_ns)
{
	static double owed_gap_ns;

	owed_gap_ns += period_ns - width_ns;
	if (width_ns == period_ns || owed_gap_ns < SHORTEST_GAP_NS - 0.5)
		return;
	hyp_next(now_ns + (long)(fmax(period_ns - owed_gap_ns, 0) + 0.5));
	owed_gap_ns = 0;
}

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
