// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "timeline.h"

/* Who has had the core for longest, of the time for which a cycle waited */
struct suspect {
	const struct span *span; /* NULL for a stall */
	u64 ticks;
};

static void consider(struct suspect *chief, const struct span *span, u64 ticks)
{
	if (ticks > chief->ticks)
		*chief = (struct suspect){ span, ticks };
}

static const struct span *span_before(const struct timeline *timeline, u64 spans_back)
{
	return &timeline->spans[(timeline->count - spans_back) % TIMELINE_SPANS];
}

/*
 * The engine needs some time to choose a step, and may keep the core free for one that is near. So
 * a gap of up to job->guard belongs to the span after it. In a longer one the core stood still.
 */
static struct suspect find_chief_suspect(const struct timeline *timeline, const struct job *job,
					 u64 due)
{
	struct suspect chief = {};
	u64 back = 0, free_from = due;

	while (back < TIMELINE_SPANS && span_before(timeline, back + 1)->ended > due)
		back++;
	/* What came before the oldest span is not known. */
	if (back == TIMELINE_SPANS && span_before(timeline, back)->began > due)
		free_from = span_before(timeline, back)->began;
	for (; back; back--) {
		const struct span *span = span_before(timeline, back);

		if (span->began > free_from + job->guard) {
			consider(&chief, NULL, span->began - free_from);
			free_from = span->began;
		}
		if (span->ended > free_from) {
			consider(&chief, span, span->ended - free_from);
			free_from = span->ended;
		}
	}
	if (job->start > free_from + job->guard)
		consider(&chief, NULL, job->start - free_from);
	return chief;
}

static enum hyplet_cause cause_of(const struct span *span)
{
	if (span->cause == HYPLET_CAUSE_CALL && span->job && !span->job->has_hyplet)
		return HYPLET_CAUSE_STEP;
	return span->cause;
}

static bool is_of_a_job(const struct span *span)
{
	return span->cause == HYPLET_CAUSE_CALL || span->cause == HYPLET_CAUSE_STEP;
}

void timeline_explain(const struct timeline *timeline, const struct job *job, u64 due,
		      struct hyplet_late_cycle *cycle)
{
	struct suspect chief = find_chief_suspect(timeline, job, due);
	const struct span *span = chief.span;

	if (!span) {
		cycle->cause = chief.ticks ? HYPLET_CAUSE_STALL : HYPLET_CAUSE_NONE;
		return;
	}
	cycle->cause = span->job == job ? HYPLET_CAUSE_OVERRUN : cause_of(span);
	if (is_of_a_job(span))
		memcpy(cycle->behind, span->job ? span->job->name : timeline->ended_name,
		       sizeof(cycle->behind));
}

void timeline_forget(struct timeline *timeline, const struct job *job)
{
	for (struct span *span = timeline->spans; span < timeline->spans + TIMELINE_SPANS; span++) {
		if (span->job == job) {
			span->cause = cause_of(span);
			span->job = NULL;
		} else if (!span->job && is_of_a_job(span)) {
			/* Only one name is kept, and to end a job is a chore. */
			span->cause = HYPLET_CAUSE_CHORES;
		}
	}
	memcpy(timeline->ended_name, job->name, sizeof(timeline->ended_name));
}
