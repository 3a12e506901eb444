/* SPDX-License-Identifier: MIT */
/*
 * A model of a held core, which runs the real engine on a simulated clock. A hyplet is a length of
 * time, by default its whole budget, and is interrupted as on a real core. Reading the counter
 * takes 1 ns, and idle polls a little. All else takes no time, unless a test's hook or offlet adds
 * some to the core's `ns`.
 */
#ifndef TESTS_MODEL_H
#define TESTS_MODEL_H

#include "engine/admission.h"
#include "engine/engine.h"

#define US 1000ULL
#define MS 1000000ULL

struct model_core;

struct model_task {
	struct job job;
	struct model_core *core;
	unsigned int index; /* among the core's tasks */
	struct hyplet_config config;
	struct job_snapshot snapshot;
	struct job_stats stats;
	struct hyplet_shared shared;
};

/* Any of these may be NULL. */
struct model_hooks {
	void (*chores)(struct model_core *core);
	void (*before_spin)(struct model_core *core);
	void (*after_nap)(struct model_core *core);
	void (*called)(struct model_task *task); /* may change job.call.left_ns */
	void (*interrupted)(struct model_task *task);
	void (*resumed)(struct model_task *task);
	struct port_outcome (*ended)(struct model_task *task);
};

struct model_core {
	struct engine engine;
	const struct model_hooks *hooks;
	struct timebase base;
	u64 first_tick;
	u64 ns; /* since then */
	u64 round_of_polls_ns;
	struct hyplet_clock_costs clock_costs;
	struct admission admission; /* of the tasks that model_admit() was last asked about */
	unsigned int count;
	unsigned int attached;
	u64 interruptions;
	struct model_task tasks[HYPLET_CORE_TASKS];
};

/* Start afresh, with no task, at a random time. The counter runs at @hz. */
void model_reset(struct model_core *core, u32 hz, const struct model_hooks *hooks);

/* The same, with the counter of @other */
void model_reset_beside(struct model_core *core, const struct model_core *other);

/* From now on firmware answers reads of the counter, or sets the timer, at these costs. */
void model_slow_the_clock(struct model_core *core, const struct hyplet_clock_costs *costs);

/* A task with a hyplet and a random phase, whose period is @ns / @divisor */
struct hyplet_config model_periodic(u64 ns, u64 divisor, u64 budget_ns);

/* A @duration_ns of 0 is for ever. */
struct model_task *model_add(struct model_core *core, const struct hyplet_config *config,
			     const struct offlet_ops *ops, u64 duration_ns);

/* Returns whether the first @count tasks fit. */
bool model_admit(struct model_core *core, unsigned int count);

/* The tasks join one by one, while the others run. Returns when all have ended. */
void model_run(struct model_core *core);

/* When the counter reaches @ticks, in the terms of the core's `ns` */
u64 model_ns_at(const struct model_core *core, u64 ticks);

static inline struct model_task *model_task_of(struct offlet_io *io)
{
	return (struct model_task *)job_of(io);
}

/* What hyp_next() does */
static inline void model_ask_for_call(struct job *job, u64 at_ns)
{
	job->shared->next_ns = at_ns;
	job->shared->asks |= HYPLET_ASKS_FOR_CALL;
}

/* What hyp_output_at() does. Returns whether there was room. */
static inline bool model_queue_edge(struct job *job, u64 at_ns, u64 active)
{
	struct hyplet_edge_queue *queue = &job->shared->edges;

	if (queue->queued - queue->made >= HYPLET_MAX_TIMED_EDGES)
		return false;
	if (queue->queued == queue->made)
		job->shared->asks |= HYPLET_ASKS_FOR_EDGES;
	queue->slots[queue->queued++ % HYPLET_MAX_TIMED_EDGES] =
		(struct hyplet_timed_edge){ at_ns, active };
	return true;
}

#endif
