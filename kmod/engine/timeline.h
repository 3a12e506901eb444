/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What has had a core lately. The engine looks back through it to say why a cycle was late. */
#ifndef ENGINE_TIMELINE_H
#define ENGINE_TIMELINE_H

#include "job.h"

#define TIMELINE_SPANS 32

/* Times are in ticks. A span may begin before the one before it ended, if it was interrupted. */
struct span {
	u64 began;
	u64 ended;
	const struct job *job; /* whose it was, unless that job has ended */
	u64 cause; /* enum hyplet_cause, for a cycle that it delays; any step of a job is a CALL */
};

struct timeline {
	struct span spans[TIMELINE_SPANS];
	u64 count; /* of all spans so far */
	char ended_name[HYPLET_NAME_SIZE]; /* of the job that ended last */
};

static __always_inline void timeline_add(struct timeline *timeline, enum hyplet_cause cause,
					 const struct job *job, u64 began, u64 ended)
{
	struct span *span = &timeline->spans[timeline->count++ % TIMELINE_SPANS];

	keep_in_register(span);
	*span = (struct span){ began, ended, job, cause };
}

/* A cycle of @job has begun, which was due at @due. Fill in the cause and `behind` of @cycle. */
void timeline_explain(const struct timeline *timeline, const struct job *job, u64 due,
		      struct hyplet_late_cycle *cycle);

/* The job is about to end, and may then be freed. */
void timeline_forget(struct timeline *timeline, const struct job *job);

#endif
