/* SPDX-License-Identifier: MIT */
/* Pulses that are a share of the task's period, for the hyplets duty and motor. */
#ifndef TASKS_DUTY_CYCLE_H
#define TASKS_DUTY_CYCLE_H

#include <math.h>
#include <offlet/hyplet.h>
#include <stdbool.h>

/* The call that ends a pulse takes time, so with a shorter gap every cycle would start later. */
#define SHORTEST_GAP_NS 1000

static double period_ns;

static inline void learn_period(void)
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
static inline void plan_end_of_pulse(long now_ns, double width_ns)
{
	static double owed_gap_ns;

	owed_gap_ns += period_ns - width_ns;
	if (width_ns == period_ns || owed_gap_ns < SHORTEST_GAP_NS - 0.5)
		return;
	hyp_next(now_ns + (long)(fmax(period_ns - owed_gap_ns, 0) + 0.5));
	owed_gap_ns = 0;
}

#endif
