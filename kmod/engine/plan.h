/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a job does next, when that is not simply its next cycle: an extra call, an edge or its end.
 */
#ifndef ENGINE_PLAN_H
#define ENGINE_PLAN_H

#include "engine.h"

/* After any call: act on shared->asks. This may end the job. */
void plan_unusual_step(struct engine *engine, struct job *job, u64 now);

/* After a timed edge. This may end a job that is stopping. */
void plan_after_edge(struct engine *engine, struct job *job, u64 now);

/* Edges that are due before this time come before the job's next call, and before its end. */
static inline u64 plan_edges_until(const struct job *job, u64 now)
{
	u64 until = job_deadline(job);

	/* A call that is asked for at an edge's own time wants to find it made. */
	if (job->calls_before_cycle)
		until = job->asked_at + 1;
	else if (!job->period)
		until = now + 1;
	return until < job->end ? until : job->end;
}

/* Stop cleanly: at once, or when a pulse that is about to end has done so. */
void plan_stop(struct engine *engine, struct job *job, u64 now);

#endif
