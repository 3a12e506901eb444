/* SPDX-License-Identifier: MIT */
/* The engine's boundary in a process; engine/engine.h lists it. */
#ifndef RUNNERS_PORT_H
#define RUNNERS_PORT_H

#include "thread_engine.h"

/* How finely a simulated offlet sees its own time-outs. Its inputs' edges it sees exactly. */
#define SIMULATED_POLL_NS 1000

static inline u64 port_now(struct engine *engine)
{
	return local.move_to ? local.simulated_ns : clock_ns(CLOCK_MONOTONIC_RAW);
}

static inline u64 port_spin(struct engine *engine, u64 due)
{
	u64 now;

	do {
		if (local.move_to)
			local.move_to(due);
		now = port_now(engine);
	} while (now < due);
	return now;
}

static inline void port_nap(struct engine *engine, u64 until)
{
	s64 ns = (s64)(until - port_now(engine));

	if (local.move_to)
		local.move_to(until);
	else if (ns > 0)
		nanosleep(&(struct timespec){ ns / (s64)NSEC_PER_SEC, ns % (s64)NSEC_PER_SEC },
			  NULL);
}

static inline void port_polled(struct engine *engine, u64 until)
{
	u64 next = local.simulated_ns + SIMULATED_POLL_NS;

	if (!local.move_to)
		return;
	if (local.simulated_ns >= local.end_ns && local.job.phase == JOB_WAITING)
		local_leave(HYPLET_OK, 0, 0);
	if (next > local.end_ns && local.simulated_ns < local.end_ns)
		next = local.end_ns;
	local.move_to(local.next_change() < next ? local.next_change() : next);
}

static inline enum hyplet_reason port_alive(struct engine *engine, u64 now)
{
	if (local.chores)
		local.chores();
	return HYPLET_OK;
}

static inline bool port_warm(struct engine *engine, struct job *job)
{
	return true;
}

static inline void port_prepare(struct engine *engine, struct job *job, u64 start)
{
}

static inline struct port_outcome port_call(struct engine *engine, struct job **caller, u64 start,
					    u64 now_ns)
{
	struct job *job = *caller;
	long result;

	local.spent_ns = 0;
	WRITE_ONCE(local.calls, local.calls + 1);
	result =
		job->call.function((long)now_ns, job->io.args[0], job->io.args[1], job->io.args[2]);
	WRITE_ONCE(local.calls, local.calls + 1);
	if (port_now(engine) - start + local.spent_ns > job->budget)
		job->counters.over_budget++;
	return (struct port_outcome){ true, result };
}

/* A call that fails here never comes back: its signal's handler leaves the engine. */
static inline void port_explain(struct job *job, u64 syndrome, u64 pc, struct hyplet_fault *fault)
{
}

static inline void port_unload(struct engine *engine, struct job *job)
{
}

#endif
