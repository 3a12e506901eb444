// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Jobs join, change and leave, always between two cycles. */
#include "roster.h"

#include "port.h"

void engine_init(struct engine *engine, const struct timebase *base)
{
	engine->base = *base;
	engine->shortest = JOB_NEVER;
	engine->chores_every = timebase_ticks(base, 1000000);
	engine->poll_guard = timebase_ticks(base, 1000);
	engine->poll_at_least = timebase_ticks(base, 100000);
	engine->spin_below = timebase_ticks(base, 200000);
	engine->least_margin = timebase_ticks(base, 50000);
	engine->most_margin = timebase_ticks(base, 20000000);
	engine->nap_margin = timebase_ticks(base, 1000000);
}

static bool is_unsettled(enum job_phase phase)
{
	return phase == JOB_WARMING || phase == JOB_WAITING || phase == JOB_READY;
}

void roster_move(struct engine *engine, struct job *job, enum job_phase phase)
{
	engine->unsettled += is_unsettled(phase) - is_unsettled(job->phase);
	job->due = phase == JOB_TIMED ? job_deadline(job) : JOB_NEVER;
	/* Pairs with the acquire in job_has_ended(). */
	smp_store_release(&job->phase, phase);
}

static void find_shortest(struct engine *engine)
{
	engine->shortest = JOB_NEVER;
	for (unsigned int i = engine->count; i--;)
		if (engine->jobs[i]->period)
			engine->shortest = (u64)(engine->jobs[i]->period >> 64);
}

static void attach(struct engine *engine, struct job *job)
{
	unsigned int i = engine->count++;

	for (; i && engine->jobs[i - 1]->period > job->period; i--)
		engine->jobs[i] = engine->jobs[i - 1];
	engine->jobs[i] = job;
	find_shortest(engine);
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
	find_shortest(engine);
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
	struct hyplet_fault fault = { reason, clock_time_ns(&engine->base.clock, now) };

	while (engine->count)
		engine_fail(engine, engine->jobs[0], &fault);
}

static bool read_mail(struct engine *engine, u64 now)
{
	struct engine_mail *mail = &engine->mail;
	/* Pairs with the release in engine_post(). */
	u64 posted = smp_load_acquire(&mail->posted);
	u32 order = mail->order;

	if (posted == engine->answered)
		return true;

	if (order == ENGINE_ATTACH)
		attach(engine, mail->job);
	else if (order == ENGINE_DETACH && mail->job->phase != JOB_ENDED)
		roster_end(engine, mail->job);
	else if (order == ENGINE_SET)
		job_set(mail->job, &mail->set, clock_time_ns(&engine->base.clock, now));
	else if (order == ENGINE_SWAP_STATS)
		WRITE_ONCE(mail->job->stats, mail->stats);
	while (order == ENGINE_QUIT && engine->count)
		roster_end(engine, engine->jobs[0]);

	/* Pairs with the acquire in engine_has_answered(). */
	smp_store_release(&engine->answered, posted);
	return order != ENGINE_QUIT;
}

bool roster_chores(struct engine *engine, u64 now)
{
	enum hyplet_reason trouble = port_alive(engine, now);

	engine->chores_at = now + engine->chores_every;
	WRITE_ONCE(engine->progress, engine->progress + 1);
	if (trouble)
		fail_all(engine, trouble, now);
	return read_mail(engine, now);
}
