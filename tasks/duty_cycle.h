/* SPDX-License-Identifier: MIT */
/* Pulses that are a share of the task's period, for the hyplets duty and motor. */
#ifndef TASKS_DUTY_CYCLE_H
#define TASKS_DUTY_CYCLE_H

#include <math.h>
#include <offlet/hyplet.h>
#include <stdbool.h>

/* A pulse begins only after its cycle's call, so with a shorter gap every cycle would start later.
 */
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

/*
 * Returns whether the pulse will end, leaving the outputs @after active. Gaps that are too short to
 * make are saved up, which keeps the mean duty right.
 */
static inline bool plan_end_of_pulse(long now_ns, double width_ns, long after)
{
	static double owed_gap_ns;
	long pulse_ns;

	owed_gap_ns += period_ns - width_ns;
	if (width_ns == period_ns || owed_gap_ns < SHORTEST_GAP_NS - 0.5)
		return false;
	pulse_ns = (long)(fmax(period_ns - owed_gap_ns, 0) + 0.5);
	owed_gap_ns = 0;
	hyp_least_width(pulse_ns);
	hyp_output_at(now_ns + pulse_ns, after);
	return true;
}

#endif
