/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The edges that hyp_output_at() queues. Each is a step of its job, like an extra call but with no
 * hyplet in it. edge_steps.h makes them, and plan.c fits them in among the job's calls.
 *
 * An edge is *planned* for the time that the hyplet gave. It is *due* then, or later if the change
 * before it was late: a gap may shrink, so that the edges catch up, but not below the least width.
 * A pulse may span several gaps, with other outputs' edges in between. It keeps its least width
 * too, since either one of those gaps is that wide, or none of them shrinks.
 */
#ifndef ENGINE_TIMED_EDGES_H
#define ENGINE_TIMED_EDGES_H

#include "timebase.h"

struct job;

/* Times are in ticks. */
struct next_edge {
	u64 planned;
	u64 due;
	u32 active; /* a mask of outputs */
};

/* The task's process can write the queue, so the engine has its own counts. */
struct timed_edges {
	struct tick_rate rate;
	u64 next; /* the first edge that waits, counting from the task's start */
	u64 end; /* and one past the last */
	struct next_edge first;
	u64 last_planned; /* of the latest change of the outputs, by an edge or a result */
	u64 last_made;
	s64 least_width;
	u64 shrink_shift; /* a gap may lose its length, shifted right by this */
	u32 active; /* masks of outputs */
	u32 outputs; /* all that the job has */
	u32 pulses_to_end; /* during a clean stop: those that it waits for */
	bool are_for_poller; /* another module's offlet gets each edge as if it were a result */
	bool all_come_first; /* before the next cycle, even if they are late for that */
};

static __always_inline bool timed_edges_wait(const struct timed_edges *edges)
{
	return edges->next != edges->end;
}

static __always_inline const struct hyplet_timed_edge *timed_edges_slot(
	const struct hyplet_shared *shared, u64 edge)
{
	return &shared->edges.slots[edge % HYPLET_MAX_TIMED_EDGES];
}

/* How many wait in slots that follow one another, before the queue wraps round */
static __always_inline u64 timed_edges_in_a_row(const struct timed_edges *edges)
{
	u64 to_wrap = HYPLET_MAX_TIMED_EDGES - edges->next % HYPLET_MAX_TIMED_EDGES;

	return edges->end - edges->next < to_wrap ? edges->end - edges->next : to_wrap;
}

/* Of an edge, given the two times of the change before it. Any planned times are safe. */
static __always_inline u64 timed_edges_due(const struct timed_edges *edges, u64 planned,
					   u64 last_planned, u64 last_made)
{
	s64 gap = (s64)(planned - last_planned);

	/* No edge is due before the last was made, so `due` tells a run how much time has gone. */
	if (gap < 0)
		gap = 0;
	gap -= gap >> edges->shrink_shift;
	if (gap > edges->least_width)
		gap = edges->least_width;
	return planned > last_made + gap ? planned : last_made + gap;
}

static inline void timed_edges_read_first(struct timed_edges *edges,
					  const struct hyplet_shared *shared)
{
	const struct hyplet_timed_edge *slot = timed_edges_slot(shared, edges->next);
	struct next_edge *first = &edges->first;

	first->active = (u32)READ_ONCE(slot->active) & edges->outputs;
	first->planned = tick_rate_counter_at(&edges->rate, READ_ONCE(slot->at_ns));
	first->due = timed_edges_due(edges, first->planned, edges->last_planned, edges->last_made);
}

/* A call has returned, with these bits in shared->asks. Take in what it did to the queue. */
void timed_edges_take(struct job *job, const struct timebase *base, u64 asks);

/* A safe_if begins or ends its hold. This is for hyp_edges_held(). */
void timed_edges_note_hold(struct job *job, bool is_held);

/* A safe_if has just given outputs back, perhaps in the middle of a pulse. */
void timed_edges_note_release(struct job *job);

/* A clean stop has begun, and job->stop_by is set. Find the pulses that it waits for. */
void timed_edges_begin_stop(struct job *job, const struct timebase *base);

/* During that stop: returns whether a pulse has yet to end. The next edge then begins no other. */
bool timed_edges_plan_end_of_pulse(struct job *job);

#endif
