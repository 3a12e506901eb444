/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What the engine's own work may take, with cold caches on a slow core. Admission adds these up,
 * and the engine keeps its distance from deadlines by the same figures.
 */
#ifndef ENGINE_COSTS_H
#define ENGINE_COSTS_H

#include "include/freestanding.h"
#include "uapi/abi.h"

/* A cycle that enters the ten worst, or records many values, also uses some of the lead below. */
#define CYCLE_COST_NS 500

/* A poller's accesses to one bank of lines, and what each line beyond those adds in arithmetic */
#define BANK_READS 1
#define BANK_WRITES 2
#define BANKED_INPUT_COST_NS 10
#define BANKED_OUTPUT_COST_NS 40

/* For each link of a circuit, once in its source's cycle and once in its reader's */
#define LINK_COST_NS 50

/* One look through a core's jobs, to choose the next */
#define CHOICE_COST_NS(jobs) (25ULL * (jobs))

/*
 * What a step needs before a faster job's deadline, beyond its own cost: the choice that picks it,
 * the timer's interrupt in its hyplet, and the choice that picks the faster job.
 */
#define INTERRUPT_COST_NS 1000
#define LEAD_NS(jobs) (INTERRUPT_COST_NS + 2 * CHOICE_COST_NS(jobs))
#define RESUME_COST_NS 500

#define CHORES_EVERY_NS 1000000
#define CHORES_COST_NS(jobs) (1000 + 50ULL * (jobs))

/* To put a rebuilt hyplet in: a flush of the old one's TLB entries, and so many words to copy */
#define SWAP_COST_NS(words) (1000 + 20ULL * (words))

/* While a swap waits, each step ends with a search for a gap to make it in. */
#define SWAP_SEARCH_COST_NS(jobs) (100 + 3 * CHOICE_COST_NS(jobs))

/*
 * While a faster job is in mid-transfer, a call may run for this long before it makes way. One
 * whose budget is no longer is *short*, and never has to.
 */
#define SHORT_CALL_NS 5000

/* Offlets that wait are polled at least this often, even if a hyplet has to be interrupted. */
#define MAX_POLL_GAP_NS 100000

/*
 * The rest is what a slow clock adds. A step reads the counter in its rehearsal, in its spin and at
 * its end, and a circuit's part twice more. A call reads it before and after, and once more if it
 * was held back or queues edges. It sets and clears the timer, and may have a tick over its budget.
 */
static inline u64 clock_step_ns(const struct hyplet_config *config)
{
	const struct hyplet_clock_costs *costs = &config->clock_costs;
	u64 ns = 3ULL * costs->read_ns;

	if (HYPLET_IN_CIRCUIT(config))
		ns += 2ULL * costs->read_ns;
	if (config->flags & HYPLET_TASK_HAS_HYPLET)
		ns += 3ULL * costs->read_ns + 2ULL * costs->timer_ns + costs->tick_ns;
	return ns;
}

/*
 * What a partition adds to the chores of so many @jobs, of which @config is any one: a report to
 * Linux and a step of an order, or else a call of firmware.
 */
static inline u64 port_chores_ns(const struct hyplet_config *config, unsigned int jobs)
{
	if (!(config->flags & HYPLET_TASK_IN_PARTITION))
		return 0;
	return 2000 + 100ULL * jobs + 2ULL * config->clock_costs.timer_ns;
}

/* This lies between a call's start by the counter and the hyplet's, so its budget gains it. */
static inline u64 clock_entry_ns(const struct hyplet_clock_costs *costs)
{
	return (u64)costs->read_ns + costs->timer_ns + costs->tick_ns;
}

/*
 * Firmware passes the timer's interrupt on, its handler and the engine each read the counter, and
 * the faster job sets the timer and rehearses. The time that all this went by may be a tick old.
 */
static inline u64 clock_interrupt_ns(const struct hyplet_clock_costs *costs)
{
	return 4ULL * costs->read_ns + 2ULL * costs->timer_ns + costs->tick_ns;
}

/* For engine->lead, on a core that has such a clock */
static inline u64 clock_lead_ns(const struct hyplet_clock_costs *costs)
{
	return INTERRUPT_COST_NS + clock_interrupt_ns(costs);
}

/* clock_interrupt_ns() and the resumption. A guard's three parts are each rounded up to a tick. */
static inline u64 clock_switch_ns(const struct hyplet_clock_costs *costs)
{
	return clock_interrupt_ns(costs) + 2ULL * costs->read_ns + costs->timer_ns +
	       3ULL * costs->tick_ns;
}

#endif
