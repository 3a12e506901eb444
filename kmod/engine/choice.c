// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The rarer rules of choice.h */
#include "choice.h"

static u64 first_faster_turn(const struct engine *engine, const struct job *job)
{
	u64 first = JOB_NEVER;

	for (unsigned int i = 0; engine->jobs[i]->rank < job->rank; i++)
		if (job_turn(engine->jobs[i]) < first)
			first = job_turn(engine->jobs[i]);
	return first;
}

/* Jobs of one rank may share memory, so none begins a call while another's is unfinished. */
static struct job *unfinished_peer_or_self(const struct engine *engine, struct job *job)
{
	for (unsigned int i = 0; i < engine->count; i++)
		if (engine->jobs[i]->rank == job->rank && engine->jobs[i]->phase == JOB_INTERRUPTED)
			return engine->jobs[i];
	return job;
}

struct choice choose_overdue(struct engine *engine, u64 now, struct choice so_far)
{
	struct job *chosen = NULL;
	u64 oldest = JOB_NEVER;

	engine->none_overdue_until = JOB_NEVER;
	for (unsigned int i = 0; i < engine->count; i++) {
		struct job *job = engine->jobs[i];
		u64 since = later_of(job_turn(job), job->interrupted_at);
		u64 overdue_at = since + READ_ONCE(job->patience);

		/* The fastest jobs can't starve. They matter only beside one that is overdue. */
		if (job->rank != engine->jobs[0]->rank && overdue_at < engine->none_overdue_until)
			engine->none_overdue_until = overdue_at;
		if (overdue_at > now)
			continue;
		/* A peer's long call takes its turns with the others, however many wait behind it.
		 */
		job = unfinished_peer_or_self(engine, job);
		since = later_of(since, job->interrupted_at);
		if (since < oldest) {
			oldest = since;
			chosen = job;
		}
	}
	if (!chosen || now < engine->none_overdue_until)
		return so_far;
	return (struct choice){
		.job = chosen,
		.turn = job_turn(chosen),
		.faster_turn = first_faster_turn(engine, chosen),
		.is_overdue = true,
	};
}

/*
 * Admission allows for one extra call after each cycle, and the job's spare calls. Any further one
 * is *held back*: its turn is put off to the next deadline, when it comes out of that period's
 * allowance. Until then it is made only if no other job is due. So no hyplet can starve a slower
 * one by asking for more. A timed edge counts as an extra call.
 */
void choice_ration_extra_calls(struct engine *engine, struct job *job, enum job_step step)
{
	if (step == JOB_CYCLE) {
		job->extra_calls_made = job->owes_extra_call;
		job->owes_extra_call = false;
	} else if (!job->held_back_until) {
		job->extra_calls_made++;
	} else if (job->start >= job->held_back_until) {
		job->owes_extra_call = true;
	}

	job->held_back_until = 0;
	if (job->step != JOB_EXTRA_CALL && job->step != JOB_EDGE)
		return;
	if (engine->takes_turns || job->is_last_call ||
	    job->extra_calls_made <= READ_ONCE(job->spare_calls))
		return;
	job->held_back_until = job_deadline(job);
	job->yield_until = later_of(job->yield_until, job->held_back_until);
	engine->may_hold_back = true;
}

/* The core may stand idle while a job waits for room. A call that began then would delay it. */
static bool is_any_job_due(const struct engine *engine, u64 at)
{
	for (unsigned int i = 0; i < engine->count; i++)
		if (job_turn(engine->jobs[i]) <= at)
			return true;
	return false;
}

struct choice choose_held_back(struct engine *engine, u64 now, struct choice so_far)
{
	engine->may_hold_back = false;
	for (unsigned int i = 0; i < engine->count; i++) {
		struct job *job = engine->jobs[i];
		u64 start = later_of(job->due, now), faster_turn;

		if (job->held_back_until <= start)
			continue;
		engine->may_hold_back = true;
		if (job->due >= so_far.turn || is_any_job_due(engine, start))
			continue;
		faster_turn = first_faster_turn(engine, job);
		if (has_room(job, start, faster_turn))
			so_far = (struct choice){ job, job->due, faster_turn };
	}
	return so_far;
}
