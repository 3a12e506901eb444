/* SPDX-License-Identifier: MIT */
/* The limits that a task gets when neither its file nor its program sets them. */
#ifndef TASK_TASK_DEFAULTS_H
#define TASK_TASK_DEFAULTS_H

#include <stdint.h>

#include "uapi/abi.h"

#define TASK_DEFAULT_MEMORY (64ULL << 20)
#define TASK_DEFAULT_GAP_NS 10000 /* between two interrupts */
#define TASK_DEFAULT_APERIODIC_BUDGET_NS 100000

/* Half the period, as far as @trigger allows. @period_ns is 0 for a task that has no period. */
static inline uint64_t task_default_budget_ns(enum hyplet_trigger trigger, uint64_t period_ns)
{
	uint64_t budget_ns = period_ns ? period_ns / 2 : TASK_DEFAULT_APERIODIC_BUDGET_NS;
	uint64_t most_ns = HYPLET_MOST_BUDGET_NS(trigger);

	return budget_ns < most_ns ? budget_ns : most_ns;
}

#endif
