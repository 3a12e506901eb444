/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * May these tasks share a core? The engine serves jobs in the order that they fall due and never
 * preempts one. So if one worst-case cycle of each fits in the shortest period, no job waits for
 * as long as its period, and none misses a deadline, whatever the phases.
 *
 * Every call that hyp_next() asks for within a period is made, at the asking job's own cost: it
 * takes turns with its neighbours, so it may wait one round for the extra call and another for its
 * next cycle. It misses nothing if it asks for times before its deadlines, and two rounds fit in
 * its period. Otherwise a miss is possible, and is counted.
 *
 * A call's grace is not allowed for. It is for rare stalls, which make neighbours late in any case.
 */
#ifndef ENGINE_ADMISSION_H
#define ENGINE_ADMISSION_H

#include "setup.h"

/* For the engine's chores, which may fall in any period */
#define ADMISSION_RESERVE_NS 1000

struct admission {
	unsigned int tasks;
	bool free_running;
	u64 cost_ns;
	u64 shortest_ns; /* 0 if no task has a period */
};

static inline void admission_add(struct admission *sum, const struct hyplet_config *config,
				 const struct offlet_ops *ops)
{
	sum->tasks++;
	sum->free_running |= config->trigger == HYPLET_ON_FREE_RUN;
	sum->cost_ns += job_cost_ns(config, ops);
	if (config->trigger == HYPLET_ON_PERIOD) {
		u64 period_ns = config->period_ns / config->period_divisor;

		if (!sum->shortest_ns || period_ns < sum->shortest_ns)
			sum->shortest_ns = period_ns;
	}
}

/* A task alone can delay nobody else, so it always fits. */
static inline bool admission_fits(const struct admission *sum)
{
	if (sum->tasks <= 1)
		return true;
	return sum->tasks <= HYPLET_CORE_TASKS && !sum->free_running &&
	       (!sum->shortest_ns || sum->cost_ns + ADMISSION_RESERVE_NS <= sum->shortest_ns);
}

#endif
