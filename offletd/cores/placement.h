/* SPDX-License-Identifier: MIT */
/* Choosing and checking a core, before anything is taken from Linux. */
#ifndef OFFLETD_PLACEMENT_H
#define OFFLETD_PLACEMENT_H

#include <stddef.h>

#include "uapi/abi.h"

/* The cores that a task or a circuit is going to run on. Linux must keep one after all of them. */
struct core_plan {
	size_t count;
	unsigned int cpus[HYPLET_MAX_PARTS];
};

/* Returns a core, not in @plan, that a new task can have to itself; or a negative errno. */
int core_choose(const struct core_plan *plan);

/* Adds @cpu if it is held, or could be held together with the others in @plan. */
int core_plan_add(struct core_plan *plan, unsigned int cpu);

/* How many cores Linux would be left with, or a negative errno */
int core_plan_count_left(const struct core_plan *plan);

/* Returns 0 if @cpu is held or could be. */
int core_check(unsigned int cpu);

#endif
