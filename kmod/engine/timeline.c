// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "timeline.h"

/* Who has had the core, and for how long, while one cycle waited */
struct inquiry {
	/* A job that is still there has its own sum. */
	u64 in_chores, in_oversleep, in_stalls, in_failed_job;
	const struct span *chief; /* one of the spans of whoever has the most; NULL for a stall */
	u64 chiefs_ticks;
};

static u64 *sum_for(struct inquiry *inquiry, const struct span *span)
{
	if (!span)
		return &inquiry->in_stalls;
	if (span->job)
		return &span->job->charged_ticks;
	if (span->cause == HYPLET_CAUSE_CHORES)
		return &inquiry->in_chores;
	if (span->cause == HYPLET_CAUSE_OVERSLEEP)
		return &inquiry->in_oversleep;
	return &inquiry->in_failed_job;
}

static void charge(struct inquiry *inquiry, const struct span *span, u64 ticks)
{
	u64 *sum = sum_for(inquiry, span);

	*sum += ticks;
	if (*sum > inquiry->chiefs_ticks) {
		inquiry->chief = span;
		inquiry->chiefs_ticks = *sum;
	}
}

static const struct span *span_before(const struct timeline *timeline, u64 spans_back)
{
	return &timeline->spans[(timeline->count - spans_back) % TIMELINE_SPANS];
}

/* Returns how many spans have ended after @due, and clears the sums of their jobs. */
static u64 gather_spans(const struct timeline *timeline, u64 due)
{
	u64 count = 0;

	for (; count < TIMELINE_SPANS && span_before(timeline, count + 1)->ended > due; count++)
		if (span_before(timeline, count + 1)->job)
			span_before(timeline, count + 1)->job->charged_ticks = 0;
	return count;
}

/* A gap of up to longest_gap belongs to the span after it. In a longer one the core stood still. */
static void share_out(const struct timeline *timeline, u64 due, u64 start, struct inquiry *inquiry)
{
	u64 back = gather_spans(timeline, due), free_from = due;

	/* What came before the oldest span is not known. */
	if (back == TIMELINE_SPANS && span_before(timeline, back)->began > due)
		free_from = span_before(timeline, back)->began;
	for (; back && span_before(timeline, back)->began < start; back--) {
		const struct span *span = span_before(timeline, back);
		u64 ended = span->ended < start ? span->ended : start;

		if (span->began > free_from + timeline->longest_gap) {
			charge(inquiry, NULL, span->began - free_from);
			free_from = span->began;
		}
		if (ended > free_from) {
			charge(inquiry, span, ended - free_from);
			free_from = ended;
		}
	}
	if (start > free_from + timeline->longest_gap)
		charge(inquiry, NULL, start - free_from);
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
	struct inquiry inquiry = {};
	const struct span *span;

	share_out(timeline, due, job->start, &inquiry);
	span = inquiry.chief;
	if (!span) {
		cycle->cause = inquiry.chiefs_ticks ? HYPLET_CAUSE_STALL : HYPLET_CAUSE_NONE;
		return;
	}
	/* The poll that finds an event is part of that event's cycle. */
	if (span->job == job && job->on_demand)
		return;
	cycle->cause = span->job == job ? HYPLET_CAUSE_OVERRUN : cause_of(span);
	if (is_of_a_job(span))
		memcpy(cycle->behind, span->job ? span->job->name : timeline->failed_name,
		       sizeof(cycle->behind));
}

void timeline_forget(struct timeline *timeline, const struct job *job, bool keeps_name)
{
	for (struct span *span = timeline->spans; span < timeline->spans + TIMELINE_SPANS; span++) {
		/* Only one name is kept. Other spans of ended jobs pass for chores. */
		if (span->job == job) {
			span->cause = keeps_name ? cause_of(span) : HYPLET_CAUSE_CHORES;
			span->job = NULL;
		} else if (keeps_name && !span->job && is_of_a_job(span)) {
			span->cause = HYPLET_CAUSE_CHORES;
		}
	}
	if (keeps_name)
		memcpy(timeline->failed_name, job->name, sizeof(timeline->failed_name));
}
