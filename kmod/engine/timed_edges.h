/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The edges that hyp_output_at() queues. Each is a step of its job, like an extra call but with no
 * hyplet in it. steps.h makes them, and plan.c fits them in among the job's calls.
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

/* The task's process can write the queue, so the engine has its own counts. Times are in ticks. */
struct timed_edges {
	u64 next; /* the first edge that waits, counting from the task's start */
	u64 end; /* and one past the last */
	u64 next_planned;
	u64 next_due;
	u64 last_planned; /* of the latest change of the outputs, by an edge or a result */
	u64 last_made;
	u64 least_width;
	u64 shrink_shift; /* a gap may lose its length, shifted right by this */
	u32 next_active; /* masks of outputs */
	u32 active;
	u32 outputs; /* all that the job has */
	u32 pulses_to_end; /* during a clean stop: the outputs that it waits for */
	bool are_for_poller; /* another module's offlet gets each edge as if it were a result */
	bool all_come_first; /* before the next cycle, however late they are */
};

static __always_inline bool timed_edges_wait(const struct timed_edges *edges)
{
	return edges->next != edges->end;
}

static __always_inline void timed_edges_find_due(struct timed_edges *edges)
{
	u64 due = edges->next_planned, gap = 0;

	if (likely(due > edges->last_planned))
		gap = due - edges->last_planned;
	gap -= gap >> edges->shrink_shift;
	if (gap > edges->least_width)
		gap = edges->least_width;
	if (due < edges->last_made + gap)
		due = edges->last_made + gap;
	edges->next_due = due;
}

/* Read the first edge that waits. */
static __always_inline void timed_edges_load(struct timed_edges *edges,
					     const struct hyplet_edge_queue *queue,
					     const struct timebase *base)
{
	const struct hyplet_timed_edge *edge = &queue->slots[edges->next % HYPLET_MAX_TIMED_EDGES];

	edges->next_planned = timebase_counter_at(base, READ_ONCE(edge->at_ns));
	edges->next_active = (u32)READ_ONCE(edge->active) & edges->outputs;
	timed_edges_find_due(edges);
}

/* A call has returned, with these bits in shared->asks. Take in what it did to the queue. */
void timed_edges_take(struct job *job, const struct timebase *base, u64 asks);

/* A safe_if has just given outputs back, perhaps in the middle of a pulse. */
void timed_edges_note_release(struct job *job);

/* A clean stop has begun, and job->stop_by is set. Find the pulses that it waits for. */
void timed_edges_begin_stop(struct job *job, const struct timebase *base);

/* During that stop: returns whether a pulse has yet to end. The next edge then begins no other. */
bool timed_edges_plan_end_of_pulse(struct job *job);

#endif
