// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Serve each job when it is due, and use the time in between. Between port_spin() and port_call()
 * every instruction is jitter: do things before the first or after the second.
 */
#include "cycle.h"
#include "plan.h"
#include "port.h"
#include "roster.h"

/* The gap that the chores want, as a multiple of engine->poll_guard */
#define CHORES_GAP_IN_GUARDS 8

static noinline void call_failed(struct engine *engine, struct job *job, u64 syndrome, u64 pc)
{
	struct hyplet_fault fault = { .time_ns = clock_time_ns(&job->clock, port_now(engine)) };

	port_explain(job, syndrome, pc, &fault);
	job_blame(job, &fault);
	WRITE_ONCE(job->shared->next_ns, 0);
	if (job->ops->abandon)
		job->ops->abandon(&job->io, fault.reason == HYPLET_RUNAWAY ? -ETIME : -EFAULT);
	else
		job->failed = true;
}

/* Linux may have made a failed task's outputs safe during the call. The result must not undo it. */
static __always_inline void act_on_result(struct job *job, long result)
{
	if (unlikely(READ_ONCE(job->mail.stop_at_once)) && job->io.output_count)
		job_make_safe(job);
	else
		job->ops->finish(&job->io, result);
}

/* An offlet may ask to be spared a result that it has seen before. One branch tests for that. */
static __always_inline bool needs_finish(const struct offlet_io *io, long result)
{
	return ((result ^ io->same_result) | io->any_result) != 0;
}

/*
 * Call the hyplet and act on its result. Callers must go on with the pointer that this returns,
 * although it is the same job. A hyplet may overwrite every register, so the compiler would keep
 * the old pointer on the stack and load it at each use. The port hands the job back in a register.
 */
static __always_inline struct job *call_hyplet(struct engine *engine, struct job *job,
					       struct hyplet_shared *shared, u64 start, u64 now_ns)
{
	struct port_outcome outcome;

	WRITE_ONCE(shared->now_ns, now_ns);
	outcome = port_call(engine, &job, start, now_ns);
	if (unlikely(!outcome.returned))
		call_failed(engine, job, outcome.syndrome, outcome.pc);
	else if (unlikely(needs_finish(&job->io, outcome.result)) && job->ops->finish)
		act_on_result(job, outcome.result);
	return job;
}

/* A cycle is over at @now. Returns true if the job's next step is simply its next deadline. */
static __always_inline bool plan_next_step(struct engine *engine, struct job *job, u64 now)
{
	u64 next_ns = READ_ONCE(job->shared->next_ns);

	job->due = job_deadline(job);
	/* One branch for both rare cases: the hyplet has called hyp_next(), or it has failed. */
	if (likely(!(next_ns | job->failed) && job->due < job->end))
		return true;
	plan_unusual_step(engine, job, next_ns, now);
	return false;
}

/*
 * Run one cycle, from before its deadline to the hyplet's return. Returns the job, or NULL if its
 * offlet has begun to wait. Each of the three branches spins by itself, so that the choice among
 * them is made before the deadline and not after it.
 */
static __always_inline struct job *run_cycle(struct engine *engine, struct job *job)
{
	const struct offlet_ops *ops = job->ops;
	struct hyplet_shared *shared = job->shared;
	const struct hyplet_clock clock = job->clock;
	const struct offlet_pin *edge;
	unsigned int answer = 0;
	u64 due = job->due, start, now_ns;

	if (ops->prepare)
		ops->prepare(&job->io);
	if (likely(job->has_hyplet))
		port_prepare(engine, job, due);
	edge = job->io.edge;

	if (edge) {
		/* An output moves first. All that it needs is in registers before the spin. */
		const struct offlet_pin pin = *edge;
		int level = job->io.edge_level;

		start = port_spin(engine, due);
		pin.set(pin.chip, pin.offset, level);
	} else if (!ops->begin && job->has_hyplet) {
		/* There is no I/O to do, so the hyplet comes first. */
		job->start = start = port_spin(engine, due);
		job->start_ns = now_ns = clock_time_ns(&clock, start);
		return call_hyplet(engine, job, shared, start, now_ns);
	} else {
		start = port_spin(engine, due);
	}
	job->start = start;
	job->start_ns = now_ns = clock_time_ns(&clock, start);
	if (likely(ops->begin))
		answer = ops->begin(&job->io, now_ns);
	if (unlikely(answer & OFFLET_WAIT))
		return NULL;
	if (likely(job->has_hyplet))
		return call_hyplet(engine, job, shared, port_now(engine), now_ns);
	if (answer)
		job_emit(job, now_ns);
	return job;
}

/* Lateness is counted now, since it is that of the start. The cycle ends in serve_ready_job(). */
static noinline u64 begin_waiting(struct engine *engine, struct job *job)
{
	count_deadline(job);
	if (job->failed)
		roster_end(engine, job);
	else
		roster_move(engine, job, JOB_WAITING);
	return port_now(engine);
}

/* Serves one deadline, or a run of them if nothing else can need the core. Returns the time. */
static __always_inline u64 serve_deadlines(struct engine *engine, struct job *job)
{
	for (;;) {
		u64 now;

		job = run_cycle(engine, job);
		if (unlikely(!job))
			return begin_waiting(engine, engine->running);
		now = cycle_done(engine, job, CYCLE_AT_DEADLINE);
		if (!plan_next_step(engine, job, now) || now >= job->undisturbed_until)
			return now;
	}
}

static void count_extra_call(struct job *job, u64 start, u64 start_ns)
{
	u64 late_ns = clock_span_ns(&job->clock, start - job->due);

	job->counters.extra_calls++;
	/* The last period's work has run into this one. */
	if (job->period && start > job_deadline(job) && !job->stopping)
		job->counters.overruns++;
	if (late_ns > job->stats->max_extra_lateness_ns)
		job->stats->max_extra_lateness_ns = late_ns;
	job_check_lateness(job, late_ns, start_ns);
}

/* Make the call that hyp_next() asked for. Returns the time. */
static noinline u64 serve_extra_call(struct engine *engine, struct job *job)
{
	u64 start, start_ns, now;

	job->asked_at = 0;
	port_prepare(engine, job, job->due);
	job->start = start = port_spin(engine, job->due);
	job->start_ns = start_ns = clock_time_ns(&job->clock, start);
	if (job->ops->begin)
		job->ops->begin(&job->io, start_ns);
	job->io.args[JOB_ARG_IS_EXTRA_CALL] = true;
	job = call_hyplet(engine, job, job->shared, port_now(engine), start_ns);
	job->io.args[JOB_ARG_IS_EXTRA_CALL] = false;

	count_extra_call(job, start, start_ns);
	now = port_now(engine);
	job->yield_until = now;
	plan_unusual_step(engine, job, READ_ONCE(job->shared->next_ns), now);
	return now;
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

/* A job with no deadlines has served an interrupt or a request. It goes back to waiting. */
static void end_cycle_on_demand(struct engine *engine, struct job *job)
{
	if (unlikely(READ_ONCE(job->shared->next_ns)) && !job->failed) {
		job_refuse_next(job, 0);
		job->failed = !job->is_server;
	}
	if (job->is_server)
		cycle_done(engine, job, CYCLE_ON_REQUEST);
	else
		cycle_done(engine, job, CYCLE_ON_EVENT);
	job->phase = JOB_WAITING;
	if (job->failed)
		roster_end(engine, job);
}

/* The offlet has what it was waiting for. Call the hyplet, if there is one, and end the cycle. */
static void serve_ready_job(struct engine *engine, struct job *job, u64 start)
{
	u64 ready_ns = clock_time_ns(&job->clock, job->ready_at);
	u64 now;

	if (job->has_hyplet) {
		port_prepare(engine, job, start);
		job = call_hyplet(engine, job, job->shared, start, ready_ns);
	}
	if (job->on_demand) {
		job->start = start;
		job->start_ns = ready_ns;
		end_cycle_on_demand(engine, job);
		return;
	}
	now = cycle_done(engine, job, CYCLE_AFTER_WAIT);
	roster_move(engine, job, JOB_TIMED);
	plan_next_step(engine, job, now);
}

/*
 * Take one step for a job that has no deadline just now: warm it, poll its offlet or call its
 * hyplet. The call is made when it can't delay the deadline @due. If there is never such a gap, it
 * is made once in the shortest period anyway, which admission has allowed for.
 */
static void serve_in_slack(struct engine *engine, struct job *job, u64 now, u64 due)
{
	engine->running = job;
	if (job->phase == JOB_WARMING) {
		roster_warm(engine, job);
		return;
	}
	if (job->phase == JOB_WAITING) {
		u64 now_ns = clock_time_ns(&job->clock, now);
		unsigned int answer = 0;

		if (job->on_demand && now >= job->end) {
			roster_end(engine, job);
			return;
		}
		if (job->ops->poll)
			answer = job->ops->poll(&job->io, now_ns);
		if (answer & OFFLET_WAIT)
			return;
		if (answer & OFFLET_ROW && !job->has_hyplet)
			job_emit(job, now_ns);
		job->phase = JOB_READY;
		job->ready_at = now;
	}
	if (!job->has_hyplet || now + job->cost < due || now - job->ready_at >= engine->shortest)
		serve_ready_job(engine, job, now);
}

/*
 * Give each job in the slack one turn, until the deadline @due is near or the set of such jobs has
 * changed. With @overdue set they have waited too long, and get their turns even if that is late.
 */
static noinline void poll_round(struct engine *engine, u64 now, u64 due, bool overdue)
{
	unsigned int jobs_in_slack = engine->jobs_in_slack;

	engine->polled_at = now;
	for (unsigned int i = 0; i < engine->count && jobs_in_slack == engine->jobs_in_slack; i++) {
		if (engine->jobs[i]->phase == JOB_TIMED)
			continue;
		if (!overdue && now + engine->longest_poll >= due)
			break;
		serve_in_slack(engine, engine->jobs[i], now, due);
		now = port_now(engine);
	}
	if (jobs_in_slack == engine->jobs_in_slack)
		port_polled(engine, due);
}

/*
 * Sleep towards @due, but wake early by a margin of twice the worst recent oversleep. The margin
 * shrinks a little at each nap, so that one bad wake-up isn't paid for in spinning for ever.
 */
static noinline void nap_until_near(struct engine *engine, u64 due)
{
	u64 until = due - engine->nap_margin, margin;
	s64 over;

	if (until > engine->chores_at)
		until = engine->chores_at;
	port_nap(engine, until);
	over = (s64)(port_now(engine) - until);
	margin = engine->nap_margin - engine->nap_margin / 1024;
	if (2 * over > (s64)margin)
		margin = 2 * over;
	if (margin < engine->least_margin)
		margin = engine->least_margin;
	if (margin > engine->most_margin)
		margin = engine->most_margin;
	engine->nap_margin = margin;
}

/*
 * A job's place in the queue. After an extra call it goes behind whatever fell due meanwhile, so
 * that a neighbour never waits for two calls of one job, and admission need count only one.
 */
static __always_inline u64 job_turn(const struct job *job)
{
	return job->due > job->yield_until ? job->due : job->yield_until;
}

static __always_inline struct job *earliest(const struct engine *engine)
{
	struct job *first = engine->jobs[0];

	for (unsigned int i = 1; unlikely(i < engine->count); i++)
		if (job_turn(engine->jobs[i]) < job_turn(first))
			first = engine->jobs[i];
	return first;
}

/*
 * Poll or nap until @due is near. Returns false when it is time to serve that deadline, and true if
 * the caller should look again, since the earliest job may now be another.
 */
static noinline bool use_slack(struct engine *engine, u64 now, u64 due)
{
	if (engine->jobs_in_slack) {
		bool overdue = now - engine->polled_at > engine->max_poll_gap;

		if (!overdue && now + engine->longest_poll >= due)
			return false;
		poll_round(engine, now, due, overdue);
	} else if (due > now + engine->spin_below + engine->nap_margin) {
		nap_until_near(engine, due);
	} else {
		/*
		 * Too near for a nap, but a spin all the way there might keep the chores waiting.
		 */
		return due > now + engine->chores_every + engine->spin_below;
	}
	return true;
}

/*
 * Whether the only job has a period too short for a nap. If so, serve_deadlines() can go straight
 * from one cycle to the next until the chores are due, without returning to engine_run().
 */
static __always_inline bool is_alone_and_fast(const struct engine *engine)
{
	return engine->count == 1 && (u64)(engine->jobs[0]->period >> 64) < engine->spin_below;
}

/*
 * Chores that are due wait for a gap before the deadline @due, but for one more interval at most.
 */
static __always_inline bool may_do_chores(const struct engine *engine, u64 now, u64 due)
{
	if (due > now + CHORES_GAP_IN_GUARDS * engine->poll_guard)
		return true;
	return now >= engine->chores_at + engine->chores_every;
}

void engine_run(struct engine *engine)
{
	u64 now = port_now(engine);

	for (;;) {
		struct job *job = earliest(engine);
		u64 due = likely(engine->count) ? job->due : JOB_NEVER;

		if (unlikely(now >= engine->chores_at) && may_do_chores(engine, now, due)) {
			engine->running = NULL;
			if (!roster_chores(engine, now))
				return;
			now = port_now(engine);
			continue;
		}
		if ((unlikely(engine->jobs_in_slack) || due > now + engine->spin_below) &&
		    use_slack(engine, now, due)) {
			now = port_now(engine);
			continue;
		}
		engine->running = job;
		job->undisturbed_until = is_alone_and_fast(engine) ? engine->chores_at : 0;
		if (likely(job->step == JOB_CYCLE))
			now = serve_deadlines(engine, job);
		else if (job->step == JOB_EXTRA_CALL)
			now = serve_extra_call(engine, job);
		else
			now = serve_finish(engine, job);
	}
}
