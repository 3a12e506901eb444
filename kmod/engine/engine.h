/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The scheduler. One engine serves the jobs of one core. It is compiled once for each place that it
 * runs in, against a port.h that provides these:
 *
 *   port_now(engine)                   the counter
 *   port_spin(engine, due)             return the counter, as soon as it reaches `due`
 *   port_nap(engine, until)            sleep until about then
 *   port_polled(engine, until)         every waiting offlet has had a look
 *   port_alive(engine, now)            0, or the reason to fail every job
 *   port_warm(engine, job)             one short step of warming; return whether it was the last
 *   port_prepare(engine, job, start)   do all that can be done before a call
 *   port_call(engine, &job, start, ns) call the hyplet; return a struct port_outcome
 *   port_was_interrupted(outcome)      the call didn't return, because job->interrupt_at came
 *   port_resume(engine, job)           go on with that call, until the new job->interrupt_at
 *   port_call_ticks(engine, job)       how long the call that has just ended took, less its pauses
 *   port_explain(job, why, pc, fault)  say why a call didn't return
 *   port_unload(engine, job)           forget the job's memory, and any interrupted call
 *
 * A port that defines PORT_HAS_WARM_PATH also has these. steps.h has them for the others.
 *
 *   port_rehearse(job, due)            until `due` is near, keep what follows it in the caches
 *   port_rehearse_edge(job, due)       the same, where the job's hyplet has not been prepared
 *   port_call_at(engine, &job, due)    spin, note the start in the job and `shared`, and call
 *   port_call_is_over(engine)          its result has reached the pins, so stop its budget's timer
 *
 * port_types.h gives struct port_call, which holds a hyplet's entry and memory; struct
 * port_outcome; and PORT_MAX_JOBS, the most jobs that one engine may have.
 */
#ifndef ENGINE_ENGINE_H
#define ENGINE_ENGINE_H

#include "job.h"
#include "timeline.h"

struct engine {
	unsigned int count;
	unsigned int jobs_in_slack; /* those that are warming or waiting */
	bool is_shared; /* a job that is alone, and in no circuit, takes a shorter way */
	bool takes_turns; /* some job has no patience, so none interrupts another */
	bool may_hold_back; /* see choice_ration_extra_calls() */
	bool has_pollers;
	bool has_parts; /* of circuits */
	bool has_swaps; /* as of the last chores */
	bool has_quit;
	unsigned int next_poll; /* where the last round of polls ran out of time */
	struct job *running; /* whose offlet to blame for a fault in kernel mode */

	/* Every time from here on is in ticks. */
	u64 chores_at; /* when to next take in jobs, read their mail and see that Linux lives */
	u64 polled_at;
	u64 step_from; /* on a shared core, the earliest that the step in progress can have begun */
	u64 slack_until; /* the end of the slack that the polls are in; 0 if they are forced */
	u64 none_overdue_until;
	u64 shortest; /* of the jobs' periods */
	u64 chores_cost;
	u64 longest_poll; /* no poll starts this close to a deadline */
	u64 nap_margin; /* how long before a deadline a nap ends */
	struct timebase base;

	/* engine_init() sets these, and a port may then change them. */
	u64 chores_every;
	u64 poll_guard; /* the least that longest_poll can be */
	u64 max_poll_gap; /* after this long, waiting jobs are polled even with no slack */
	u64 spin_below; /* a deadline that is nearer than this is waited for by spinning */
	u64 least_margin; /* the range of nap_margin */
	u64 most_margin;
	u64 least_wait; /* from a call to the one that it asks for */
	u64 pulse_wait; /* the longest that a clean stop waits for a pulse to end */
	u64 lead; /* how long before a deadline a slower hyplet is interrupted, at the least */
	u64 short_call; /* see SHORT_CALL_NS */
	u64 port_chores; /* what port_alive() adds to the chores */
	bool is_timeless; /* no step takes any time, so none needs room */
	bool quit_when_idle;

	struct timeline timeline;
	struct job *jobs[PORT_MAX_JOBS]; /* by rank, and then in the order that breaks ties */

	u64 progress own_cache_line; /* rounds of chores so far */
	u64 attached; /* how many of the arrivals have been taken in */
	void (*catch_up)(void); /* see engine_catch_up(); NULL where there is no need */

	/* Jobs on their way in. There is room for as many as the engine may have. */
	u64 arrived own_cache_line;
	struct job *arrivals[PORT_MAX_JOBS];
};

void engine_init(struct engine *engine, const struct timebase *base);

/*
 * Call this between taking a new pointer from Linux and following it. A core that Linux doesn't run
 * on may not have heard that its address leads to other memory than it used to.
 */
static inline void engine_catch_up(const struct engine *engine)
{
	if (engine->catch_up)
		engine->catch_up();
}

/* The job's turn has changed, or it has been interrupted: it has been waiting from @since. */
static __always_inline void engine_note_wait(struct engine *engine, const struct job *job,
					     u64 since)
{
	u64 overdue_at = since + READ_ONCE(job->patience);

	if (overdue_at < engine->none_overdue_until)
		engine->none_overdue_until = overdue_at;
}

/*
 * A poll that began at @now may keep the core for further steps that begin before this time. It is
 * 0 if other offlets wait for their looks.
 */
static __always_inline u64 engine_poll_may_last_until(const struct engine *engine, u64 now)
{
	u64 until = now + engine->max_poll_gap;

	if (engine->jobs_in_slack != 1 || engine->is_timeless || !engine->slack_until)
		return 0;
	if (until + engine->longest_poll > engine->slack_until)
		return engine->slack_until - engine->longest_poll;
	return until;
}

/* Returns only with quit_when_idle set, once every job has ended. */
void engine_run(struct engine *engine);

/* For a port that has caught a fault, before it calls engine_run() again. */
void engine_fail(struct engine *engine, struct job *job, const struct hyplet_fault *fault);

/* From another core, one at a time: give the engine a job. It keeps it until job_has_ended(). */
static inline void engine_attach(struct engine *engine, struct job *job)
{
	engine->arrivals[engine->arrived % PORT_MAX_JOBS] = job;
	/* Pairs with the acquire in take_arrival(): the job is whole before it is seen. */
	smp_store_release(&engine->arrived, engine->arrived + 1);
}

/* The job won't run again, and may be freed as soon as this has been done. */
static inline void job_let_go(struct job *job)
{
	job->phase = JOB_ENDED;
	/* Pairs with the acquire in job_has_ended(). */
	smp_store_release(&job->has_ended, true);
}

static inline bool job_has_ended(const struct job *job)
{
	/* Pairs with the release in job_let_go(). */
	return smp_load_acquire(&job->has_ended);
}

#endif
