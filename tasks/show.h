/* SPDX-License-Identifier: MIT */
#ifndef TASKS_SHOW_H
#define TASKS_SHOW_H

#include <math.h>
#include <offlet/hyplet.h>
#include <stdbool.h>

/* As !=, but one NaN is the same as another. */
static inline bool differs(double a, double b)
{
	return a != b && !(isnan(a) && isnan(b));
}

/* A row at the first call, and at each in which a value @has_changed. */
static inline void show_if(bool has_changed)
{
	static bool has_shown;

	if (has_changed || !has_shown)
		hyp_emit();
	has_shown = true;
}

#endif
