// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "plan.h"

#include "offlets/builtin.h"
#include "roster.h"

/*
 * Plan the step that ends the job's pulse, and return whether there is one. The engine knows of
 * three kinds: a timed edge, outputs whose hyplet has asked to be called again, and a timer's
 * toggle.
 */
static bool plan_end_of_pulse(struct job *job)
{
	if (job->phase != JOB_TIMED || job->failed)
		return false;
	if (timed_edges_plan_end_of_pulse(job)) {
		job->step = JOB_EDGE;
		job->due = job->edges.first.due;
		return true;
	}
	if (job->pulsing && !timed_edges_wait(&job->edges) && job->asked_at &&
	    job->asked_in_cycle == job->io.cycle) {
		job->step = JOB_EXTRA_CALL;
		job->due = job->asked_at;
		return true;
	}
	if (job->ops == &offlet_timer.ops && job->io.output_count && job->io.cycle % 2) {
		job->step = JOB_FINISH;
		job->due = job_deadline(job);
		return true;
	}
	return false;
}

/* The call may have to wait for other jobs, and the outputs must not. Returns whether it is
 * planned. */
static bool plan_last_call(struct engine *engine, struct job *job, u64 now)
{
	if (!job->may_queue_edges || !READ_ONCE(job->shared->edges.wants_last_call) ||
	    job->phase != JOB_TIMED || job->failed)
		return false;
	engine->running = job;
	job_make_safe(job);
	job->is_last_call = true;
	job->step = JOB_EXTRA_CALL;
	job->due = now;
	job->held_back_until = 0;
	job->yield_until = 0;
	return true;
}

void plan_stop(struct engine *engine, struct job *job, u64 now)
{
	if (!job->stopping) {
		job->stopping = true;
		job->stop_by = now + engine->pulse_wait;
		timed_edges_begin_stop(job, &engine->base);
	}
	/* A transfer may finish, like a pulse. With no deadline left, its cycle ends back here. */
	if (job->transfer.config && (job->phase == JOB_WAITING || job->phase == JOB_READY)) {
		job->end = 0;
		return;
	}
	if (now < job->stop_by && plan_end_of_pulse(job) && job->due < job->stop_by)
		return;
	if (!plan_last_call(engine, job, now))
		roster_end(engine, job);
}

/* The call that began at job->start has asked for another at @at_ns. Returns that time in ticks. */
static u64 time_asked_for(const struct engine *engine, const struct job *job, u64 at_ns)
{
	s64 wait_ns = (s64)(at_ns - clock_time_ns(&job->clock, job->start));

	if (wait_ns <= 0)
		return job->start;
	/* No period is longer, so the next cycle comes first in any case. */
	if (wait_ns > (s64)HYPLET_MAX_PERIOD_NS)
		wait_ns = HYPLET_MAX_PERIOD_NS;
	return job->start + timebase_ticks(&engine->base, wait_ns);
}

/*
 * Whether the call that the job has just asked for comes before its next cycle. It does if its time
 * does. It also does if only the asking call's lateness has pushed it past the next deadline:
 * otherwise a pulse that began late would run on into the next one, and a motor would get full
 * power.
 */
static bool extra_call_comes_first(const struct job *job, u64 at)
{
	u64 deadline = job_deadline(job);

	if (at >= job->end && deadline >= job->end)
		return false;
	/* The asking call was held back until the deadline, and the cycle has waited for it. */
	if (job->held_back_until && job->start >= job->held_back_until)
		return false;
	if (at < deadline)
		return true;
	if (job->step == JOB_CYCLE)
		return at - job->start < (u64)(job->period >> 64);
	/* The call after this one is due past the deadline, so a chain can't starve the cycle. */
	return job->due + (at - job->start) < deadline;
}

static void take_request(struct engine *engine, struct job *job, u64 now)
{
	u64 at = time_asked_for(engine, job, READ_ONCE(job->shared->next_ns));
	u64 soonest = now + engine->least_wait;

	job->asked_at = at > soonest ? at : soonest;
	job->asked_in_cycle = job->io.cycle;
	job->calls_before_cycle = extra_call_comes_first(job, at);
}

static void take_asks(struct engine *engine, struct job *job, u64 now)
{
	u64 asks = READ_ONCE(job->shared->asks);

	job->calls_before_cycle = false;
	if (unlikely(asks & ~job->allowed_asks)) {
		job->failed = job_blame_for_asks(job, job->allowed_asks, 0);
		if (job->failed)
			return;
		asks &= job->allowed_asks;
	}
	WRITE_ONCE(job->shared->asks, 0);
	if (asks & HYPLET_ASKS_FOR_CALL)
		take_request(engine, job, now);
	if (asks & JOB_ASKS_ABOUT_EDGES)
		timed_edges_take(job, &engine->base, asks);
}

/* As if no edge were waiting */
static void plan_call_or_finish(struct job *job)
{
	if (job->calls_before_cycle) {
		job->step = JOB_EXTRA_CALL;
		job->due = job->asked_at;
	} else if (job_deadline(job) < job->end) {
		job->step = JOB_CYCLE;
		job->due = job_deadline(job);
	} else {
		job->step = JOB_FINISH;
		job->due = job->finish_at;
	}
}

/* As in extra_call_comes_first(). The bound is for a queue whose times are out of order. */
static bool late_edge_comes_first(const struct job *job, u64 now)
{
	if (!job->edges.all_come_first || job->step != JOB_CYCLE)
		return false;
	if (job->held_back_until && now >= job->held_back_until)
		return false;
	return job->edges.first.due <= now + (u64)(job->period >> 64);
}

static __always_inline void plan_step(struct engine *engine, struct job *job, u64 now)
{
	const struct timed_edges *edges = &job->edges;

	if (job->stopping) {
		plan_stop(engine, job, now);
		return;
	}
	plan_call_or_finish(job);
	if (!timed_edges_wait(edges))
		return;
	/* This keeps the next cycle from taking the short way, which knows nothing of edges. */
	WRITE_ONCE(job->shared->asks, HYPLET_STILL_HAS_EDGES);
	if (edges->first.due < plan_edges_until(job, now) || late_edge_comes_first(job, now)) {
		job->step = JOB_EDGE;
		job->due = edges->first.due;
	}
}

void plan_unusual_step(struct engine *engine, struct job *job, u64 now)
{
	if (!job->failed)
		take_asks(engine, job, now);
	if (job->failed || job->is_last_call)
		roster_end(engine, job);
	else
		plan_step(engine, job, now);
}

void plan_after_edge(struct engine *engine, struct job *job, u64 now)
{
	WRITE_ONCE(job->shared->asks, 0);
	plan_step(engine, job, now);
}
