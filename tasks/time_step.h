/* SPDX-License-Identifier: MIT */
#ifndef TASKS_TIME_STEP_H
#define TASKS_TIME_STEP_H

#include <offlet/hyplet.h>

/*
 * The seconds that this call stands for. That is the task's period, however late the call is, so
 * that neither jitter nor a missed cycle makes an output jump. A task with no period has only the
 * time since its last call to go by, which is 0 at the first.
 */
static inline double time_step_s(long now_ns)
{
	static double period_s;
	static long last_ns = -1;
	long elapsed_ns;

	if (period_s > 0)
		return period_s;
	if (last_ns < 0) {
		period_s = hyp_period_ns() / 1e9;
		last_ns = now_ns;
		return period_s;
	}
	elapsed_ns = now_ns - last_ns;
	last_ns = now_ns;
	return (double)elapsed_ns / 1e9;
}

#endif
