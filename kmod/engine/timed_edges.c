// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The rarer work on the queue of timed edges: once for a call, or once for a stop. */
#include "job.h"

/* With no least width from the hyplet, a gap may lose an eighth. */
#define DEFAULT_SHRINK_SHIFT 3
#define NO_SHRINKING 63

#define FREE_RUNNING_LEAST_WIDTH_NS 1000000

static void take_least_width(struct job *job, const struct timebase *base)
{
	struct timed_edges *edges = &job->edges;
	u64 least_ns = READ_ONCE(job->shared->edges.least_width_ns);

	if (least_ns > HYPLET_MAX_PERIOD_NS)
		least_ns = HYPLET_MAX_PERIOD_NS;
	edges->shrink_shift = least_ns ? NO_SHRINKING : DEFAULT_SHRINK_SHIFT;
	/* The default has a bound too, or most of a stall's length would be added to the next gap.
	 */
	if (least_ns)
		edges->least_width = (s64)timebase_ticks(base, least_ns);
	else if (job->period)
		edges->least_width = (s64)(job->period >> 64) / 2;
	else
		edges->least_width = (s64)timebase_ticks(base, FREE_RUNNING_LEAST_WIDTH_NS);
}

void timed_edges_take(struct job *job, const struct timebase *base, u64 asks)
{
	struct timed_edges *edges = &job->edges;
	u64 waiting = READ_ONCE(job->shared->edges.queued) - edges->next, last_planned;
	bool are_all_new = !timed_edges_wait(edges) || asks & HYPLET_ASKS_TO_DROP_EDGES;

	if (!(asks & (HYPLET_ASKS_FOR_EDGES | HYPLET_ASKS_TO_DROP_EDGES)) &&
	    edges->next + waiting == edges->end)
		return;
	/* From here on the edges tell a clean stop how pulses end; see follow_pulses(). */
	job->pulsing = 0;
	if (job->stopping)
		return;
	if (waiting > HYPLET_MAX_TIMED_EDGES)
		waiting = HYPLET_MAX_TIMED_EDGES;
	edges->end = edges->next + waiting;
	if (!waiting)
		return;
	take_least_width(job, base);
	timed_edges_read_first(edges, job->shared);
	last_planned = tick_rate_counter_at(
		&edges->rate, READ_ONCE(timed_edges_slot(job->shared, edges->end - 1)->at_ns));

	/*
	 * A pulse that began late may end after the next deadline. If that cycle came first, its
	 * result would be overruled and its own pulse lost.
	 */
	edges->all_come_first = are_all_new && job->step == JOB_CYCLE &&
				last_planned < job->start + (u64)(job->period >> 64);
}

void timed_edges_note_hold(struct job *job, bool is_held)
{
	if (!job->may_queue_edges)
		return;
	WRITE_ONCE(job->shared->edges.made_before_hold, READ_ONCE(job->shared->edges.made));
	WRITE_ONCE(job->shared->edges.is_held, is_held);
}

void timed_edges_note_release(struct job *job)
{
	struct timed_edges *edges = &job->edges;

	edges->last_made = job->read_counter(job->engine);
	if (!timed_edges_wait(edges))
		return;
	timed_edges_read_first(edges, job->shared);
	if (job->step == JOB_EDGE)
		job->due = edges->first.due;
}

static u32 outputs_away_from_safe(const struct job *job)
{
	return (job->edges.active ^ job->safe_active) & job->edges.outputs;
}

/* An output that no waiting edge brings back in time is a level, such as a direction. */
void timed_edges_begin_stop(struct job *job, const struct timebase *base)
{
	struct timed_edges *edges = &job->edges;
	s64 stop_by_ns = (s64)clock_time_ns(&base->clock, job->stop_by);
	u32 away = outputs_away_from_safe(job), levels = away;

	for (u64 i = edges->next; levels && i != edges->end; i++) {
		const struct hyplet_timed_edge *edge = timed_edges_slot(job->shared, i);

		if ((s64)READ_ONCE(edge->at_ns) >= stop_by_ns)
			break;
		levels &= (u32)READ_ONCE(edge->active) ^ job->safe_active;
	}
	edges->pulses_to_end = away & ~levels;
}

bool timed_edges_plan_end_of_pulse(struct job *job)
{
	struct timed_edges *edges = &job->edges;
	u32 away = outputs_away_from_safe(job);

	if (!timed_edges_wait(edges) || !(away & edges->pulses_to_end))
		return false;
	away &= edges->first.active ^ job->safe_active;
	edges->first.active = away ^ job->safe_active;
	return true;
}
