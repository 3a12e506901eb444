/* SPDX-License-Identifier: MIT */
/* The engine's port to a real-time thread. engine/engine.h says what each function is for. */
#ifndef RUNNERS_THREAD_PORT_H
#define RUNNERS_THREAD_PORT_H

#include "engine/engine.h"
#include "hyplet/services.h"
#include "local/watchdog.h"
#include "thread_engine.h"

static inline u64 port_now(struct engine *engine)
{
	return clock_ns(CLOCK_MONOTONIC_RAW);
}

static inline u64 port_spin(struct engine *engine, u64 due)
{
	u64 now;

	do {
		now = port_now(engine);
	} while (now < due);
	return now;
}

static inline void port_nap(struct engine *engine, u64 until)
{
	s64 ns = (s64)(until - port_now(engine));
	struct timespec span = {
		.tv_sec = ns / (s64)NSEC_PER_SEC,
		.tv_nsec = ns % (s64)NSEC_PER_SEC,
	};

	if (ns > 0)
		nanosleep(&span, NULL);
}

static inline void port_polled(struct engine *engine, u64 until)
{
}

static inline enum hyplet_reason port_alive(struct engine *engine, u64 now)
{
	return thread_engine_do_chores();
}

static inline bool port_was_interrupted(struct port_outcome outcome)
{
	return outcome.syndrome == CALL_WAS_INTERRUPTED;
}

static inline struct port_outcome port_resume(struct engine *engine, struct job *job)
{
	return caller_resume(&thread_task_of(job)->caller);
}

static inline bool port_warm(struct engine *engine, struct job *job)
{
	return true;
}

static inline void port_prepare(struct engine *engine, struct job *job, u64 start)
{
	services_run_locally(job->shared, NULL);
}

static inline struct port_outcome port_call(struct engine *engine, struct job **caller, u64 start,
					    u64 now_ns)
{
	struct job *job = *caller;
	struct thread_task *task = thread_task_of(job);
	long result;

	if (caller_exists(&task->caller))
		return caller_call(&task->caller, now_ns);
	watchdog_begin_call(local_task_call_limit_ns(&task->local));
	result = local_task_call(&task->local, now_ns);
	watchdog_end_call();
	task->call_ns = port_now(engine) - start;
	if (task->call_ns > job->budget)
		job->counters.over_budget++;
	return (struct port_outcome){ .returned = true, .result = result };
}

static inline u64 port_call_ticks(struct engine *engine, struct job *job)
{
	const struct thread_task *task = thread_task_of(job);

	return caller_exists(&task->caller) ? task->caller.spent_ns : task->call_ns;
}

/* Only a caller's fault comes here. After any other, the watchdog's handler leaves the engine. */
static inline void port_explain(struct job *job, u64 syndrome, u64 pc, struct hyplet_fault *fault)
{
	const struct hyplet_fault *caught = &thread_task_of(job)->caller.fault;

	fault->reason = caught->reason;
	fault->pc = caught->pc;
	fault->address = caught->address;
}

static inline void port_unload(struct engine *engine, struct job *job)
{
	caller_dismiss(&thread_task_of(job)->caller);
}

#endif
