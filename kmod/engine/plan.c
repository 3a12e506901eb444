// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "plan.h"

#include "offlets/builtin.h"
#include "roster.h"

/*
 * Plan the step that ends the job's pulse, and return whether there is one. The engine knows of two
 * kinds: a timer's toggle, and outputs whose hyplet has asked to be called again.
 */
static bool plan_end_of_pulse(struct job *job)
{
	if (job->phase != JOB_TIMED || job->failed)
		return false;
	if (job->pulsing && job->asked_at && job->asked_in_cycle == job->io.cycle) {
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

void plan_stop(struct engine *engine, struct job *job, u64 now)
{
	if (!job->stopping) {
		job->stopping = true;
		job->stop_by = now + engine->pulse_wait;
	}
	/* A transfer may finish, like a pulse. With no deadline left, its cycle ends back here. */
	if (job->transfer.config && (job->phase == JOB_WAITING || job->phase == JOB_READY)) {
		job->end = 0;
		return;
	}
	if (now >= job->stop_by || !plan_end_of_pulse(job) || job->due >= job->stop_by)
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

/* Note what hyp_next() has asked for, and return whether that call is the job's next step. */
static bool take_request(struct engine *engine, struct job *job, u64 at_ns, u64 now)
{
	u64 at = time_asked_for(engine, job, at_ns), soonest = now + engine->least_wait;

	/* The task's process can write the request too, and there is then nothing to call. */
	if (!job->ops->repeats || !job->has_hyplet) {
		job_refuse_next(job, 0);
		job->failed = true;
		return false;
	}
	WRITE_ONCE(job->shared->next_ns, 0);
	job->asked_at = at > soonest ? at : soonest;
	job->asked_in_cycle = job->io.cycle;
	return extra_call_comes_first(job, at);
}

void plan_unusual_step(struct engine *engine, struct job *job, u64 next_ns, u64 now)
{
	bool extra_call = false;

	if (next_ns && !job->failed)
		extra_call = take_request(engine, job, next_ns, now);
	job->step = JOB_CYCLE;
	job->due = job_deadline(job);
	if (job->failed) {
		roster_end(engine, job);
	} else if (job->stopping) {
		plan_stop(engine, job, now);
	} else if (extra_call) {
		job->step = JOB_EXTRA_CALL;
		job->due = job->asked_at;
	} else if (job->due >= job->end) {
		job->step = JOB_FINISH;
		job->due = job->finish_at;
	}
}
