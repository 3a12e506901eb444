/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What has had a core lately. The engine looks back through it to say why a cycle was late. */
#ifndef ENGINE_TIMELINE_H
#define ENGINE_TIMELINE_H

#include "job.h"

#define TIMELINE_SPANS 32

/* Times are in ticks. Spans are in the order of their ends, and may overlap. */
struct span {
	u64 began;
	u64 ended;
	struct job *job; /* whose it was, unless that job has ended */
	u64 cause; /* enum hyplet_cause, for a cycle that it delays; any step of a job is a CALL */
};

struct timeline {
	struct span spans[TIMELINE_SPANS];
	u64 count; /* of all spans so far */
	u64 longest_gap; /* for which the engine itself may keep the core free, or be choosing */
	char failed_name[HYPLET_NAME_SIZE]; /* of the last job that ended by its own fault */
};

static __always_inline void timeline_add(struct timeline *timeline, enum hyplet_cause cause,
					 struct job *job, u64 began, u64 ended)
{
	struct span *span = &timeline->spans[timeline->count++ % TIMELINE_SPANS];

	keep_in_register(span);
	*span = (struct span){ began, ended, job, cause };
}

/* A cycle of @job has begun, which was due at @due. If a cause is found, it goes into @cycle. */
void timeline_explain(const struct timeline *timeline, const struct job *job, u64 due,
		      struct hyplet_late_cycle *cycle);

/* The job is about to end, and may then be freed. */
void timeline_forget(struct timeline *timeline, const struct job *job, bool keeps_name);

#endif
