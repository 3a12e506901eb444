/* SPDX-License-Identifier: MIT */
/*
 * A caller is a thread that makes the calls of one hyplet, so that they can be interrupted. It
 * shares its engine's core at a lower priority, and runs while the engine sleeps. To interrupt a
 * call the engine only wakes up, and Linux keeps the hyplet's registers.
 *
 * A timer's signal would need no second thread. But PREEMPT_RT sends those from a thread of low
 * priority, which the very hyplet that is to be interrupted would keep off the core.
 */
#ifndef RUNNERS_THREAD_CALLER_H
#define RUNNERS_THREAD_CALLER_H

#include <setjmp.h>

#include "local/local_task.h"
#include "thread_spawn.h"

struct caller {
	struct local_task *task; /* NULL if there is no such thread */
	pthread_t thread;
	sem_t asked, done;
	sigjmp_buf out_of_call;

	/* The engine's thread writes these. */
	u64 now_ns; /* the hyplet's first argument */
	u64 spent_ns; /* of the call's own time */
	bool is_in_call;
	bool is_first; /* it has a higher priority than the core's other callers */
	bool is_dismissed;

	/* The caller writes these. */
	u64 began_ns; /* 0 until the hyplet is entered */
	u64 ended_ns;
	long result;
	struct hyplet_fault fault;
};

/* The syndrome of an outcome, if the call is still to be finished */
#define CALL_WAS_INTERRUPTED 1

/* @caller must be zero. It lasts until the process ends. */
int caller_spawn(struct caller *caller, struct local_task *task, int cpu);

static inline bool caller_exists(const struct caller *caller)
{
	return caller->task;
}

/* The rest are for the engine's thread. The first two are the port's call and resume. */
struct port_outcome caller_call(struct caller *caller, u64 now_ns);
struct port_outcome caller_resume(struct caller *caller);

/* Drop any interrupted call, and have the thread end. It never waits. */
void caller_dismiss(struct caller *caller);

#endif
