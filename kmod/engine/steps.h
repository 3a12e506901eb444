/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The steps that a job takes, for engine.c alone to include. Between port_spin() and port_call()
 * every instruction is jitter: do things before the first or after the second.
 */
#ifndef ENGINE_STEPS_H
#define ENGINE_STEPS_H

#include "circuit.h"
#include "cycle.h"
#include "outputs.h"
#include "plan.h"
#include "port.h"
#include "roster.h"

/* Only a held core has use for these, or a quicker way to do them. */
#ifndef PORT_HAS_WARM_PATH
#define port_rehearse(job, due) ((void)0)
#define port_rehearse_edge(job, due) ((void)0)
#define port_call_is_over(engine) ((void)0)

static __always_inline struct port_outcome port_call_at(struct engine *engine, struct job **caller,
							u64 due)
{
	struct job *job = *caller;

	job->start = port_spin(engine, due);
	job->start_ns = clock_time_ns(&job->clock, job->start);
	WRITE_ONCE(job->shared->now_ns, job->start_ns);
	return port_call(engine, caller, job->start, job->start_ns);
}
#endif

static noinline void call_failed(struct engine *engine, struct job *job, u64 syndrome, u64 pc)
{
	struct hyplet_fault fault = { .time_ns = clock_time_ns(&job->clock, port_now(engine)) };

	port_explain(job, syndrome, pc, &fault);
	job_blame(job, &fault);
	WRITE_ONCE(job->shared->asks, 0);
	if (job->ops->abandon)
		job->ops->abandon(&job->io, fault.reason == HYPLET_RUNAWAY ? -ETIME : -EFAULT);
	else
		job->failed = true;
}

static noinline void finish_among_edges(struct job *job, long result)
{
	struct timed_edges *edges = &job->edges;
	u32 active = (u32)result & edges->outputs;

	if (job->is_last_call)
		return;
	/* While edges from earlier calls wait, they say what the outputs do. */
	if (timed_edges_wait(edges) && !(READ_ONCE(job->shared->asks) & HYPLET_ASKS_TO_DROP_EDGES))
		return;
	job->ops->finish(&job->io, result);
	if (active == edges->active)
		return;
	/* The hyplet times its edges from its call's start, so this change is late by the call. */
	edges->last_made = port_now(job->engine);
	edges->last_planned = job->start;
	edges->active = active;
}

/* The job may run more cycles before it ends, and their records must show the outputs as safe. */
static noinline void drop_result(struct job *job)
{
	job_make_safe(job);
	job->io.same_result = job->safe_active | (job->io.same_result & job->safe_hold);
}

/*
 * During the call, Linux may have made a failed task's outputs safe, or another core may have found
 * a reason to. The result must not undo that, nor come before it.
 */
static __always_inline void act_on_result(struct job *job, long result)
{
	bool must_stop = READ_ONCE(job->mail.stop_at_once);

	if (unlikely(READ_ONCE(job->shared->asks) & JOB_FATAL_ASKS))
		must_stop = true;
	if (job->part) {
		must_stop |= READ_ONCE(job->part->circuit->has_failed);
		if (unlikely(job->part->has_foreign_conditions))
			interlock_hold_if_told(job->part);
	}
	if (unlikely(must_stop) && job->io.output_count)
		drop_result(job);
	else if (unlikely(job->may_queue_edges))
		finish_among_edges(job, result);
	else
		job->ops->finish(&job->io, result);
}

/* An offlet may ask to be spared a result that it has seen before. One branch tests for that. */
static __always_inline bool needs_finish(const struct offlet_io *io, long result)
{
	return ((result ^ io->same_result) | io->any_result) != 0;
}

/* Returns the job, or NULL if its call was interrupted and must be put aside. */
static __always_inline struct job *act_on_outcome(struct engine *engine, struct job *job,
						  struct port_outcome outcome)
{
	if (unlikely(!outcome.returned)) {
		if (port_was_interrupted(outcome))
			return NULL;
		note_call(job, port_call_ticks(engine, job), 0);
		call_failed(engine, job, outcome.syndrome, outcome.pc);
	} else {
		note_call(job, port_call_ticks(engine, job), outcome.result);
		if (unlikely(needs_finish(&job->io, outcome.result)) && job->ops->finish)
			act_on_result(job, outcome.result);
	}
	port_call_is_over(engine);
	count_call(job);
	return job;
}

/* An interrupted job is due at 0, which puts it first among those of its rank. Returns the time. */
static __always_inline u64 put_call_aside(struct engine *engine, struct job *job)
{
	job->phase = JOB_INTERRUPTED;
	job->due_of_call = job->due;
	job->due = 0;
	job->yield_until = 0;
	job->interrupted_at = port_now(engine);
	engine_note_wait(engine, job, job->interrupted_at);
	return job->interrupted_at;
}

/*
 * Call the hyplet and act on its outcome. Callers must go on with the pointer that this returns,
 * although it is the same job. A hyplet may overwrite every register, so the compiler would keep
 * the old pointer on the stack and load it at each use. The port hands the job back in a register.
 */
static __always_inline struct job *call_hyplet(struct engine *engine, struct job *job, u64 start,
					       u64 now_ns)
{
	struct port_outcome outcome;

	WRITE_ONCE(job->shared->now_ns, now_ns);
	outcome = port_call(engine, &job, start, now_ns);
	return act_on_outcome(engine, job, outcome);
}

/* A cycle is over at @now. Returns true if the job's next step is simply its next deadline. */
static __always_inline bool plan_next_step(struct engine *engine, struct job *job, u64 now)
{
	u64 asks = READ_ONCE(job->shared->asks);

	job->due = job_deadline(job);
	/* One branch for both rare cases: the hyplet has asked for something, or it has failed. */
	if (likely(!(asks | job->failed) && job->due < job->end))
		return true;
	plan_unusual_step(engine, job, now);
	return false;
}

/* The store that makes the job's edge, or NULL if that takes a call of its pin's set */
static __always_inline const struct line_store *store_for_edge(struct job *job)
{
	const struct line_store *store = &job->stores[0][job->io.edge_level & 1];

	if (job->io.edge != &job->io.outputs[0] || !store->at ||
	    !outputs_let_through(job, 1, job->io.edge_level))
		return NULL;
	return store;
}

/* An output moves first. All that it needs is in registers before the spin. Returns the time. */
static __always_inline u64 make_edge_at(struct engine *engine, struct job *job, u64 due)
{
	const struct line_store *found = store_for_edge(job);
	struct line_store store;
	struct offlet_pin pin;
	int level;
	u64 start;

	port_rehearse(job, due);
	if (found) {
		store = *found;
		start = port_spin(engine, due);
		bank_register_write(store.at, store.value);
		banks_await_writes(&job->output_banks);
		return start;
	}
	pin = *job->io.edge;
	level = job->io.edge_level;
	start = port_spin(engine, due);
	pin.set(pin.chip, pin.offset, level);
	return start;
}

/* The deadline came at @start. Begin the offlet's step, and then call any hyplet. */
static __always_inline struct job *begin_cycle(struct engine *engine, struct job *job, u64 start,
					       unsigned int (*begin)(struct offlet_io *, u64),
					       bool has_hyplet)
{
	u64 now_ns = clock_time_ns(&job->clock, start);
	unsigned int answer = 0;

	job->start = start;
	job->start_ns = now_ns;
	if (begin)
		answer = begin(&job->io, now_ns);
	/* With unlikely(), this would lie beyond the lines that port_rehearse() reaches. */
	if (answer) {
		job->offlet_waits = answer & OFFLET_WAIT;
		if (job->offlet_waits)
			return NULL;
		job->has_row = true;
	}
	if (has_hyplet)
		return call_hyplet(engine, job, port_now(engine), now_ns);
	if (answer)
		job_emit(job, now_ns);
	return job;
}

/* Out of line, so that what follows the spin lies together, where port_rehearse() reaches it */
static noinline struct job *run_cycle_with_no_hyplet(struct engine *engine, struct job *job)
{
	unsigned int (*begin)(struct offlet_io *, u64) = job->ops->begin;
	u64 due = job->due;

	port_rehearse(job, due);
	return begin_cycle(engine, job, port_spin(engine, due), begin, false);
}

static noinline struct job *run_cycle_from_edge(struct engine *engine, struct job *job)
{
	unsigned int (*begin)(struct offlet_io *, u64) = job->ops->begin;
	u64 start = make_edge_at(engine, job, job->due);

	return begin_cycle(engine, job, start, begin, job->has_hyplet);
}

/*
 * Run one cycle, from before its deadline to the hyplet's return. Returns the job, or NULL if its
 * offlet has begun to wait or its hyplet was interrupted. Each branch spins by itself, so that the
 * choice among them is made before the deadline and not after it.
 */
static __always_inline struct job *run_cycle(struct engine *engine, struct job *job)
{
	const struct offlet_ops *ops = job->ops;
	unsigned int (*begin)(struct offlet_io *, u64) = ops->begin;
	struct port_outcome outcome;
	u64 due = job->due;

	if (ops->prepare)
		ops->prepare(&job->io);
	if (unlikely(!job->has_hyplet))
		return job->io.edge ? run_cycle_from_edge(engine, job) :
				      run_cycle_with_no_hyplet(engine, job);
	port_prepare(engine, job, due);
	if (unlikely(job->io.edge))
		return run_cycle_from_edge(engine, job);
	if (likely(begin)) {
		port_rehearse(job, due);
		return begin_cycle(engine, job, port_spin(engine, due), begin, true);
	}
	/* There is no I/O to do, so the hyplet comes first. */
	port_rehearse(job, due);
	outcome = port_call_at(engine, &job, due);
	return act_on_outcome(engine, job, outcome);
}

/* Lateness is counted now, since it is that of the start. The cycle ends in end_late_cycle(). */
static noinline u64 leave_unfinished(struct engine *engine, struct job *job)
{
	count_deadline(job);
	if (job->failed) {
		job->latest.call_ticks = CYCLE_HAD_NO_CALL;
		record_cycle(job);
		roster_end(engine, job);
	} else if (job->offlet_waits) {
		job->offlet_waits = false;
		roster_move(engine, job, JOB_WAITING);
	} else {
		return put_call_aside(engine, job);
	}
	return port_now(engine);
}

/* Serves one deadline, or a run of them if nothing else can need the core. Returns the time. */
static __always_inline u64 serve_deadlines(struct engine *engine, struct job *job)
{
	for (;;) {
		u64 now;

		job = run_cycle(engine, job);
		if (unlikely(!job))
			return leave_unfinished(engine, engine->running);
		now = cycle_done(engine, job, CYCLE_AT_DEADLINE);
		if (!plan_next_step(engine, job, now) || now >= job->undisturbed_until)
			return now;
	}
}

/* An extra call or an edge began @late ticks after it was due, at @start_ns. */
static void note_extra_lateness(struct job *job, u64 late, u64 start_ns)
{
	u64 late_ns = clock_span_ns(&job->clock, late);

	if (late_ns > job->stats->lateness.max_extra_lateness_ns)
		job->stats->lateness.max_extra_lateness_ns = late_ns;
	job_check_lateness(job, late_ns, start_ns);
}

static void count_extra_call(struct job *job, u64 start, u64 start_ns)
{
	job->counters.extra_calls++;
	/* The last period's work has run into this one. */
	if (job->period && start > job_deadline(job) && !job->stopping)
		job->counters.overruns++;
	note_extra_lateness(job, start - job->due, start_ns);
}

static u64 end_extra_call(struct engine *engine, struct job *job)
{
	u64 now;

	job->io.args[JOB_ARG_IS_EXTRA_CALL] = false;
	if (!job->is_last_call)
		count_extra_call(job, job->start, job->start_ns);
	now = port_now(engine);
	job->yield_until = now;
	if (unlikely(now > job_deadline(job)))
		timeline_add(&engine->timeline, HYPLET_CAUSE_CALL, job, job->start, now);
	plan_unusual_step(engine, job, now);
	return now;
}

/* Make the call that hyp_next() asked for. Returns the time. */
static noinline u64 serve_extra_call(struct engine *engine, struct job *job)
{
	u64 start, start_ns;

	job->asked_at = 0;
	port_prepare(engine, job, job->due);
	port_rehearse(job, job->due);
	job->start = start = port_spin(engine, job->due);
	job->start_ns = start_ns = clock_time_ns(&job->clock, start);
	if (job->ops->begin)
		job->ops->begin(&job->io, start_ns);
	job->io.args[JOB_ARG_IS_EXTRA_CALL] = job->is_last_call ? JOB_LAST_CALL : true;
	job = call_hyplet(engine, job, port_now(engine), start_ns);
	if (unlikely(!job))
		return put_call_aside(engine, engine->running);
	return end_extra_call(engine, job);
}

/* The job's duration is up, or the pulse that its stop was waiting for has ended. */
static noinline u64 serve_finish(struct engine *engine, struct job *job)
{
	u64 now = port_spin(engine, job->due);

	if (job->stopping)
		roster_end(engine, job);
	else
		plan_stop(engine, job, now);
	return port_now(engine);
}

/* Out of line, so that a request's round trip sets up for none of it */
static noinline void count_event_cycle(struct engine *engine, struct job *job)
{
	cycle_done(engine, job, CYCLE_ON_EVENT);
}

/* A job with no deadlines has served an interrupt or a request. It goes back to waiting. */
static __always_inline void end_cycle_on_demand(struct engine *engine, struct job *job)
{
	if (unlikely(READ_ONCE(job->shared->asks)) && !job->failed && job_blame_for_asks(job, 0, 0))
		job->failed = !job->is_server;
	if (job->is_server)
		cycle_done(engine, job, CYCLE_ON_REQUEST);
	else
		count_event_cycle(engine, job);
	if (job->failed)
		roster_end(engine, job);
	else if (job->phase != JOB_WAITING)
		roster_move(engine, job, JOB_WAITING);
}

static noinline void end_cycle_after_wait(struct engine *engine, struct job *job)
{
	u64 now = cycle_done(engine, job, CYCLE_AFTER_WAIT);

	roster_move(engine, job, JOB_TIMED);
	plan_next_step(engine, job, now);
}

/* End a cycle that didn't run straight through from its deadline. */
static __always_inline void end_late_cycle(struct engine *engine, struct job *job)
{
	if (job->on_demand)
		end_cycle_on_demand(engine, job);
	else
		end_cycle_after_wait(engine, job);
}

/* The offlet has what it was waiting for. Call the hyplet, if there is one, and end the cycle. */
static void serve_ready_job(struct engine *engine, struct job *job, u64 start)
{
	u64 ready_ns = clock_time_ns(&job->clock, job->ready_at);

	if (job->on_demand) {
		job->start = start;
		job->start_ns = ready_ns;
	} else if (job->has_hyplet) {
		/* The last poll may have been a whole transfer, which is not the hyplet's time. */
		start = port_now(engine);
	}
	if (job->has_hyplet) {
		port_prepare(engine, job, start);
		job = call_hyplet(engine, job, start, ready_ns);
	}
	if (unlikely(!job))
		put_call_aside(engine, engine->running);
	else
		end_late_cycle(engine, job);
}

static noinline u64 end_resumed_call(struct engine *engine, struct job *job)
{
	job->due = job->due_of_call;
	if (job->step == JOB_EXTRA_CALL) {
		job->phase = JOB_TIMED;
		return end_extra_call(engine, job);
	}
	end_late_cycle(engine, job);
	return port_now(engine);
}

/* Returns the time. */
static __always_inline u64 resume_call(struct engine *engine, struct job *job)
{
	job = act_on_outcome(engine, job, port_resume(engine, job));
	if (job)
		return end_resumed_call(engine, job);
	/* It is aside already, and waits afresh. */
	return engine->running->interrupted_at = port_now(engine);
}

#endif
