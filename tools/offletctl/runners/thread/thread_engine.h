/* SPDX-License-Identifier: MIT */
/* The engine inside this process, with one job. A tick is a nanosecond. */
#ifndef RUNNERS_THREAD_ENGINE_H
#define RUNNERS_THREAD_ENGINE_H

#include "engine/engine.h"
#include "engine/setup.h"
#include "common/loader/loaded.h"

struct local {
	struct engine engine;
	struct job job;
	struct job_snapshot snapshot;
	struct hyplet_config config;
	const struct loaded *hyplet;
	struct hyplet_stats stats[2];

	/* A simulated clock moves only through this, which may call local_leave(). NULL: the real
	 * one. */
	void (*move_to)(u64 ns);
	u64 (*next_change)(void);
	u64 simulated_ns;
	void (*chores)(void);

	u64 calls; /* odd during one */
	u64 spent_ns; /* by a simulated call, in waiting on the clock */
	u64 end_ns; /* see local_end_at() */
	bool finished;
	u64 ended_ns;
};

extern struct local local;

/* The caller then fills in the drivers of the job's pins. */
int local_init(const struct hyplet_config *config, const struct loaded *hyplet,
	       struct hyplet_shared *shared, const struct hyplet_start *limits);

/* Run the job to its end in this thread, and leave its outputs safe. A hyplet's fault fails it. */
void local_run(void);

/* Stop cleanly, within a millisecond or two and a pulse in progress. Safe in a signal handler. */
void local_stop(void);

/*
 * End a simulation as --for would at the time @ns, but give up a reading that is not done by then.
 * From inside move_to(), which must then return at @ns or sooner.
 */
void local_end_at(u64 ns);

/* From inside the engine: end the job now, for a @reason or with HYPLET_OK. */
_Noreturn void local_leave(enum hyplet_reason reason, u64 pc, u64 address);

/*
 * These three are for another thread than local_run()'s, one at a time. The first two return once
 * the engine has obeyed or the job has ended.
 */
void local_set(const struct hyplet_set *set);
void local_clear_stats(void);
void local_status(struct hyplet_status *status);

/* watchdog.c: turn this thread's faults, and calls that never end, into local_leave(). */
void watchdog_start(void);

#endif
