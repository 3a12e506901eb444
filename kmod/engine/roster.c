// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Jobs join, change and leave, always between two cycles. */
#include "roster.h"

#include "plan.h"
#include "port.h"

void engine_init(struct engine *engine, const struct timebase *base)
{
	engine->base = *base;
	engine->shortest = JOB_NEVER;
	engine->chores_every = timebase_ticks(base, 1000000);
	engine->poll_guard = timebase_ticks(base, 1000);
	engine->max_poll_gap = timebase_ticks(base, 100000);
	engine->spin_below = timebase_ticks(base, 200000);
	engine->least_margin = timebase_ticks(base, 50000);
	engine->most_margin = timebase_ticks(base, 20000000);
	engine->nap_margin = timebase_ticks(base, 1000000);
	engine->pulse_wait = timebase_ticks(base, HYPLET_PULSE_WAIT_NS);
}

static bool is_served_in_slack(enum job_phase phase)
{
	return phase == JOB_WARMING || phase == JOB_WAITING || phase == JOB_READY;
}

void roster_move(struct engine *engine, struct job *job, enum job_phase phase)
{
	engine->jobs_in_slack += is_served_in_slack(phase) - is_served_in_slack(job->phase);
	job->due = phase == JOB_TIMED ? job_deadline(job) : JOB_NEVER;
	/* Pairs with the acquire in job_has_ended(). */
	smp_store_release(&job->phase, phase);
}

/* Call this when the set of jobs has changed. */
static void recompute_limits(struct engine *engine)
{
	engine->shortest = JOB_NEVER;
	engine->longest_poll = engine->poll_guard;
	for (unsigned int i = engine->count; i--;) {
		const struct job *job = engine->jobs[i];

		if (job->period)
			engine->shortest = (u64)(job->period >> 64);
		if (job->poll_cost > engine->longest_poll)
			engine->longest_poll = job->poll_cost;
	}
	/* Do the chores at once, since they are what lets an idle engine quit. */
	if (!engine->count)
		engine->chores_at = 0;
}

/* The list is kept sorted by period. */
static void attach(struct engine *engine, struct job *job)
{
	unsigned int i = engine->count++;

	for (; i && engine->jobs[i - 1]->period > job->period; i--)
		engine->jobs[i] = engine->jobs[i - 1];
	engine->jobs[i] = job;
	recompute_limits(engine);
	roster_move(engine, job, JOB_WARMING);
}

/* Once it is warm, a job starts at the grid's next deadline that leaves time to prepare. */
void roster_warm(struct engine *engine, struct job *job)
{
	if (job->has_hyplet && !port_warm(engine, job))
		return;
	job_begin(job, port_now(engine) + engine->spin_below);
	roster_move(engine, job, job->on_demand ? JOB_WAITING : JOB_TIMED);
}

void roster_end(struct engine *engine, struct job *job)
{
	unsigned int kept = 0;

	engine->running = job;
	if (!job->pins_broken)
		job_make_safe(job);
	engine->running = NULL;
	if (job->has_hyplet)
		port_unload(engine, job);

	for (unsigned int i = 0; i < engine->count; i++)
		if (engine->jobs[i] != job)
			engine->jobs[kept++] = engine->jobs[i];
	engine->count = kept;
	recompute_limits(engine);
	job->ended_at = port_now(engine);
	roster_move(engine, job, JOB_ENDED);
}

void engine_fail(struct engine *engine, struct job *job, const struct hyplet_fault *fault)
{
	if (!job->failed)
		job_blame(job, fault);
	job->failed = true;
	roster_end(engine, job);
}

static void fail_all(struct engine *engine, enum hyplet_reason reason, u64 now)
{
	struct hyplet_fault fault = {
		.reason = reason,
		.time_ns = clock_time_ns(&engine->base.clock, now),
	};

	while (engine->count)
		engine_fail(engine, engine->jobs[0], &fault);
}

static void take_arrival(struct engine *engine)
{
	/* Pairs with the release in engine_attach(). */
	if (smp_load_acquire(&engine->arrived) != engine->attached)
		attach(engine, engine->arrivals[engine->attached++ % PORT_MAX_JOBS]);
}

static void read_mail(struct engine *engine, struct job *job, u64 now)
{
	struct job_mail *mail = &job->mail;
	/* Pairs with the release in job_post(). */
	u64 posted = smp_load_acquire(&mail->posted);

	if (posted != job->answered) {
		if (mail->order == JOB_SET)
			job_set(job, &mail->set, clock_time_ns(&engine->base.clock, now));
		else
			WRITE_ONCE(job->stats, mail->stats);
		/* Pairs with the acquire in job_has_answered(). */
		smp_store_release(&job->answered, posted);
	}
	if (READ_ONCE(mail->stop_at_once))
		roster_end(engine, job);
	else if (READ_ONCE(mail->stop_cleanly) && !job->stopping)
		plan_stop(engine, job, now);
}

bool roster_chores(struct engine *engine, u64 now)
{
	enum hyplet_reason trouble;

	/* First, so that no job is left waiting when the port decides that the core is idle. */
	take_arrival(engine);
	trouble = port_alive(engine, now);
	WRITE_ONCE(engine->progress, engine->progress + 1);
	if (trouble)
		fail_all(engine, trouble, now);
	/* Backwards, since a job that ends is taken out of the list. */
	for (unsigned int i = engine->count; i--;)
		read_mail(engine, engine->jobs[i], now);
	engine->chores_at = now + engine->chores_every;
	return engine->count || !engine->quit_when_idle;
}
