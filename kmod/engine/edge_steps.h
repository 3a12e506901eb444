/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The step that makes timed edges, for engine.c alone to include. While nothing else can need the
 * core, one step goes on from edge to edge: that is a *run*.
 */
#ifndef ENGINE_EDGE_STEPS_H
#define ENGINE_EDGE_STEPS_H

#include "choice.h"
#include "steps.h"

/* Edges that end before any other job's turn delay nobody, so they need no allowance. */
static u64 first_turn_of_others(const struct engine *engine, const struct job *job)
{
	u64 first = JOB_NEVER;

	for (unsigned int i = 0; i < engine->count; i++)
		if (engine->jobs[i] != job && engine->jobs[i]->due < first)
			first = engine->jobs[i]->due;
	return first;
}

static __always_inline u64 sooner_of(u64 one, u64 other)
{
	return one < other ? one : other;
}

/* Edges that are due before this time may follow the first in a run. */
static u64 end_of_run(const struct engine *engine, const struct job *job, u64 now)
{
	u64 until, others;

	/* A simulation may find, during any wait, that the job's end has come. */
	if (job->stopping || engine->is_timeless)
		return 0;
	until = sooner_of(plan_edges_until(job, now), engine->chores_at + engine->chores_every);
	/* A longer wait may be worth a nap. */
	until = sooner_of(until, now + engine->spin_below);
	if (!engine->is_shared)
		return until;
	if (engine->jobs_in_slack || (job->part && job->part->listens_afar))
		return 0;
	others = first_turn_of_others(engine, job);
	return others > job->guard ? sooner_of(until, others - job->guard) : 0;
}

/* The poller's finish(), less its guesses about which outputs carry pulses */
static __always_inline void set_outputs(struct job *job, u32 active, u32 changed)
{
	if (unlikely(!changed))
		return;
	/* What changes last is most likely a pulse; see job_make_safe(). */
	WRITE_ONCE(job->left_safe_last, changed);
	outputs_set(job, changed, active);
}

/*
 * Returns how late the latest edge was. An edge may take 120 instructions in all, so this keeps
 * what changes in variables, and each caller gets a copy with no test of its constant arguments.
 */
static __always_inline u64 make_run(struct engine *engine, struct job *job, u64 until,
				    bool is_in_circuit, bool is_for_poller)
{
	const struct circuit *circuit = is_in_circuit ? job->part->circuit : NULL;
	struct timed_edges *edges = &job->edges;
	const struct hyplet_timed_edge *first = timed_edges_slot(job->shared, edges->next);
	const struct hyplet_timed_edge *slot = first, *end = first + timed_edges_in_a_row(edges);
	u64 planned = edges->first.planned, due = edges->first.due, worst = 0, made;
	u32 active = edges->first.active, changed = active ^ edges->active;

	keep_in_register(edges);
	for (;;) {
		u64 late, following;
		u32 following_active;

		port_rehearse_edge(job, due);
		late = port_spin(engine, due) - due;
		if (unlikely(late > worst))
			worst = late;
		/* As in act_on_result(), no edge may undo what Linux or another core has made safe.
		 */
		if (unlikely(READ_ONCE(job->mail.stop_at_once) ||
			     (is_in_circuit && READ_ONCE(circuit->has_failed)))) {
			job_make_safe(job);
			end = slot + 1;
		} else if (is_for_poller) {
			set_outputs(job, active, changed);
		} else {
			job->ops->finish(&job->io, active);
		}
		made = port_now(engine);
		if (++slot == end)
			break;
		/* A time before the counter began comes out as a far one, and ends the run. */
		following = tick_rate_wrapping(&edges->rate, READ_ONCE(slot->at_ns));
		due = timed_edges_due(edges, following, planned, made);
		if (due >= until)
			break;
		following_active = (u32)READ_ONCE(slot->active) & edges->outputs;
		changed = active ^ following_active;
		active = following_active;
		planned = following;
	}
	job->counters.timed_edges += slot - first;
	edges->next += slot - first;
	edges->last_planned = planned;
	edges->last_made = made;
	edges->active = active;
	if (is_for_poller)
		job->io.same_result = active;
	return worst;
}

static noinline u64 make_run_alone(struct engine *engine, struct job *job, u64 until)
{
	return make_run(engine, job, until, false, true);
}

static noinline u64 make_run_in_circuit(struct engine *engine, struct job *job, u64 until)
{
	return make_run(engine, job, until, true, true);
}

static noinline u64 pass_edge_to_offlet(struct engine *engine, struct job *job)
{
	return make_run(engine, job, 0, job->part != NULL, false);
}

/* Returns the time. */
static noinline u64 serve_edges(struct engine *engine, struct job *job, u64 now)
{
	struct timed_edges *edges = &job->edges;
	u64 until = 0, late, now_ns;

	if (edges->end - edges->next > 1)
		until = end_of_run(engine, job, now);
	if (unlikely(!edges->are_for_poller))
		late = pass_edge_to_offlet(engine, job);
	else if (job->part)
		late = make_run_in_circuit(engine, job, until);
	else
		late = make_run_alone(engine, job, until);
	now = edges->last_made;
	now_ns = clock_time_ns(&job->clock, now);
	WRITE_ONCE(job->shared->edges.last_made_ns, now_ns);
	if (timed_edges_wait(edges))
		timed_edges_read_first(edges, job->shared);

	/* The edges of a stop are only made in part, so the hyplet is told that they never were. */
	if (!job->stopping)
		WRITE_ONCE(job->shared->edges.made, edges->next);
	/* The last period's work has run into this one. */
	if (edges->all_come_first && !timed_edges_wait(edges) && job->period &&
	    now > job_deadline(job) && !job->stopping)
		count_overrun(engine, job, now);
	job->start = now;
	job->yield_until = now;
	note_extra_lateness(job, late, now_ns);
	if (unlikely(job->failed))
		roster_end(engine, job);
	else
		plan_after_edge(engine, job, now);
	return now;
}

#endif
