/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * May these tasks share a core? There are two tests, and passing either is enough.
 *
 * By priority. A task's *response* is the longest that can pass from its deadline to the end of its
 * cycle, whatever the phases: its own cost, that of each task of its own rank, and that of every
 * cycle of a faster task that can fall due meanwhile. If each response fits in its period, nothing
 * misses. choice.h has the rules that the engine keeps in order to make that true.
 *
 * A hyplet that calls hyp_next() is allowed one extra call in each period. A stepper makes many, so
 * the time that the set leaves over is then shared out as *spare calls*, for as long as each
 * response still fits in its period. The edges of hyp_output_at() have the same allowance, but each
 * costs only the offlet's step, with no budget.
 *
 * In turns. If one cycle of each task fits in the shortest period, the engine can serve them in the
 * order that they fall due, with no interruptions to pay for. A task that calls hyp_next() may then
 * wait one round for the extra call and another for its next cycle. So it misses nothing if it asks
 * for times before its deadlines, and two rounds fit in its period.
 *
 * A transfer on a bus gives way to every deadline, and admission_buses.c adds what that costs.
 *
 * A call's grace is not allowed for. It is for rare stalls, which make neighbours late in any case.
 */
#ifndef ENGINE_ADMISSION_H
#define ENGINE_ADMISSION_H

#include "costs.h"
#include "offlets/bus_time.h"
#include "setup.h"

/* For the engine's chores, which may fall in any period of tasks that take turns */
#define ADMISSION_RESERVE_NS 1000

enum admission_verdict {
	ADMITTED_BY_PRIORITY,
	ADMITTED_IN_TURNS, /* as a task alone is, which can delay nobody else */
	REFUSED_TOO_MANY,
	REFUSED_FREE_RUNNING,
	REFUSED_TOO_SLOW,
	REFUSED_LONG_TRANSFER, /* it wouldn't fit in its period on a core of its own */
};

struct admission_task {
	const struct hyplet_config *config;
	u64 cost_ns; /* of a whole cycle */
	u64 step_ns; /* the part of it that can't be interrupted */
	u64 period_ns; /* 0 if it has none */
	u64 rank; /* see job_rank() */
	struct bus_time transfer; /* on a core of its own; zeros for a task with no bus */
	u64 transfer_ns; /* the same among this core's other polls */
	bool polls;
	bool may_ask; /* for extra calls, with hyp_next() */
	bool may_queue_edges;
	bool follows_another; /* that falls due with it, and so pays for the interruption */
	u64 response_ns; /* once the set is admitted, and if no spare call is made */
	u64 patience_ns; /* the response if all of them are */
};

/* Start from zeros, add each task of one core, and then decide. */
struct admission {
	unsigned int count;
	bool has_too_many;
	struct hyplet_clock_costs clock_costs; /* the tasks of one core all have the same */
	u64 port_chores_ns; /* likewise */
	struct admission_task tasks[HYPLET_CORE_TASKS]; /* in the order that they were added */

	enum admission_verdict verdict;
	u64 switch_ns; /* what a slower task may lose at an interruption, beyond the faster's cost
			*/
	u64 spare_every_ns; /* a task that may ask has a spare call this often; 0 for never */
	unsigned int victim; /* after a refusal: the task that might miss a deadline */
	unsigned int culprit; /* and the one that takes the most of its time, which may be itself */
};

/* @config must last as long as @set is used. */
void admission_add(struct admission *set, const struct hyplet_config *config,
		   const struct offlet_ops *ops);

/* Returns whether the tasks fit. */
bool admission_decide(struct admission *set);

/* How long a task of an admitted set may be kept waiting, or 0 if the tasks take turns */
static inline u64 admission_patience_ns(const struct admission *set, unsigned int task)
{
	return set->verdict == ADMITTED_BY_PRIORITY ? set->tasks[task].patience_ns : 0;
}

static inline bool admission_has_extra_steps(const struct admission_task *task)
{
	return task->may_ask || task->may_queue_edges;
}

/* How many it has in each period */
static inline u64 admission_spare_calls(const struct admission *set, unsigned int task)
{
	if (!set->spare_every_ns || !admission_has_extra_steps(&set->tasks[task]))
		return 0;
	return set->tasks[task].period_ns / set->spare_every_ns;
}

/* From any core. Do this for all of a core's jobs before attaching a new one. */
static inline void admission_tell_job(const struct admission *set, unsigned int task,
				      struct job *job, const struct timebase *base)
{
	job_give_patience(job, timebase_ticks(base, admission_patience_ns(set, task)));
	WRITE_ONCE(job->spare_calls, admission_spare_calls(set, task));
}

/* What the task @other can take out of the first @window_ns after a deadline of @task */
struct admission_term {
	u64 calls;
	u64 edges;
	u64 switches;
};

struct admission_term admission_term(const struct admission *set, unsigned int task,
				     unsigned int other, u64 window_ns);

/* How long the task's response may be: its period, as a rule */
u64 admission_limit_ns(const struct admission *set, unsigned int task);

/* The sum of all that can come in that window, with the engine's own work */
u64 admission_demand_ns(const struct admission *set, unsigned int task, u64 window_ns);

/* admission_buses.c. The first fills in each task's transfer_ns, once all are added. */
void admission_time_transfers(struct admission *set);

/* The part of admission_demand_ns() that is due to transfers, the task's own among them */
u64 admission_transfers_ns(const struct admission *set, unsigned int task, u64 window_ns);

static inline bool admission_has_long_call(const struct admission_task *task)
{
	return task->cost_ns - task->step_ns > SHORT_CALL_NS;
}

static inline u64 admission_periods_in(u64 window_ns, u64 period_ns)
{
	return (window_ns + period_ns - 1) / period_ns;
}

/* After a refusal: put "cause; remedy", with the arithmetic, in @why of HYPLET_WHY_SIZE bytes. */
void admission_explain(const struct admission *set, char *why);

#endif
