// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A core's side of a swap. swap.h has the outline. */
#include "swap.h"

#include "wires.h"

static struct job_swap *swap_of(struct job *job)
{
	/* Pairs with the release in swap_post(). */
	struct job_swap *swap = smp_load_acquire(&job->mail.swap);

	if (swap && !job->has_seen_swap) {
		job->has_seen_swap = true;
		engine_catch_up(job->engine);
	}
	return swap;
}

static u64 now_on(struct engine *engine)
{
	return engine->jobs[0]->read_counter(engine);
}

static void switch_variables(struct job *job, const struct job_swap *swap)
{
	struct hyplet_shared *shared = job->shared;

	for (u32 i = 0; i < swap->carry_count; i++)
		WRITE_ONCE(*swap->carries[i].to, READ_ONCE(*swap->carries[i].from));
	/* Pairs with the acquire in read_variable(): no status shows a number not yet carried. */
	smp_wmb();
	for (u32 i = 0; i < swap->value_count; i++) {
		WRITE_ONCE(job->values[i], swap->values[i]);
		shared->value_addresses[i] = swap->value_addresses[i];
	}
	for (u32 i = 0; i < swap->param_count; i++)
		WRITE_ONCE(job->params[i], swap->params[i]);
	for (u32 i = 0; i < swap->column_count; i++)
		shared->taker.addresses[i] = swap->column_addresses[i];
	shared->gone_values = swap->gone_values;
	recorder_follow_values(job);
}

static void switch_links(struct part *part, const struct job_swap *swap)
{
	for (struct tap *tap = part->taps; tap != part->values_end; tap++)
		tap->from = swap->tapped[tap - part->taps];
	for (struct wire *wire = part->wires; wire != part->wires_end; wire++) {
		struct sample imported = wire->imported;

		*wire = swap->wires[wire - part->wires];
		wire->imported = imported;
		/* The parameter keeps this number for as long as the wire's reading is missing. */
		if (wire->work & WIRE_CLAMPS_DOUBLE)
			*wire->to = clamp_double(wire, *wire->to);
		else if (wire->work & WIRE_CLAMPS_LONG)
			*wire->to = clamp_long(wire, *wire->to);
	}
}

static void begin_to_allow_edges(struct job *job)
{
	job->may_queue_edges = true;
	job->allowed_asks |= JOB_ASKS_ABOUT_EDGES;
	/* An edge sets only the outputs that change, and nothing has kept track of them so far. */
	job->edges.active = (u32)job->io.same_result & job->edges.outputs;
	if (job->part)
		timed_edges_note_hold(job, job->part->is_held);
}

/* Edges that the old hyplet has queued are still made, so that no pulse is left without its end. */
static void switch_allowances(struct job *job, const struct job_swap *swap)
{
	job->budget = swap->budget;
	job->shared->budget_ns = swap->budget_ns;
	job->may_ask = swap->may_ask;
	if (swap->may_queue_edges && !job->may_queue_edges)
		begin_to_allow_edges(job);
	job->shared->edges.wants_last_call = false;
	job->shared->edges.least_width_ns = 0;
}

void swap_make(struct job *job, struct job_swap *swap)
{
	switch_variables(job, swap);
	if (job->part)
		switch_links(job->part, swap);
	switch_allowances(job, swap);
	swap->switch_code(job, swap);
	job->has_seen_swap = false;
	WRITE_ONCE(job->mail.swap, NULL);
	/* Pairs with the acquire in swap_has_reached(). */
	smp_store_release(&swap->stage, SWAP_MADE);
}

/* Whether work of @cost delays no job's step. A call that is interrupted has made way already. */
static bool has_gap(const struct engine *engine, u64 now, u64 cost)
{
	u64 ends_at = now + engine->lead + cost;

	for (unsigned int i = 0; i < engine->count; i++)
		if (engine->jobs[i]->phase != JOB_INTERRUPTED && engine->jobs[i]->due <= ends_at)
			return false;
	return true;
}

/* Whether a job has use for all the time that it can get, and so has no `due` to go by */
static bool any_is_under_way(const struct engine *engine)
{
	for (unsigned int i = 0; i < engine->count; i++)
		if (engine->jobs[i]->phase == JOB_INTERRUPTED)
			return true;
	return engine->jobs_in_slack;
}

/* One step fits in the chores' own time. Further ones have only time that nothing else wants. */
static void warm_a_while(struct engine *engine, struct job_swap *swap)
{
	u64 now = now_on(engine), until = any_is_under_way(engine) ? 0 : now + engine->least_margin;

	while (now < swap->warm_by && !swap->warm(swap)) {
		now = now_on(engine);
		if (now >= until || !has_gap(engine, now, engine->longest_poll))
			return;
	}
	WRITE_ONCE(swap->stage, SWAP_WARM);
}

/* The old hyplet gets any extra call that it has asked for, and ends a stop that it has begun. */
static bool next_call_is_the_new_hyplets(const struct job *job, u64 at, u64 now)
{
	if (job->stopping)
		return false;
	if (job->phase == JOB_TIMED)
		return job->step == JOB_CYCLE && job->due >= at;
	return (job->phase == JOB_WAITING || job->phase == JOB_READY) && now >= at;
}

static bool is_time_to_swap(struct engine *engine, const struct job *job, struct job_swap *swap,
			    u64 at)
{
	u64 now = now_on(engine);

	if (!next_call_is_the_new_hyplets(job, at, now))
		return false;
	/* The wait for a gap begins now, however long the old hyplet's last pulse has taken. */
	if (!swap->make_by)
		swap->make_by = now + swap->longest_wait;
	if (has_gap(engine, now, swap->cost) || now >= swap->make_by)
		return true;
	/* This is a member's last chance to change in the same cycle as the others. */
	return swap->has_company && job->due <= now + engine->lead + swap->cost;
}

/* Returns whether a job that is left has steps between its cycles, which the chores fall among. */
static bool make_those_that_are_due(struct engine *engine)
{
	bool any_is_left = false, needs_each_step = false;

	for (unsigned int i = 0; i < engine->count; i++) {
		struct job *job = engine->jobs[i];
		struct job_swap *swap = swap_of(job);
		/* Pairs with the release in swap_give_time(). */
		u64 at = swap ? smp_load_acquire(&swap->at) : JOB_NEVER;

		if (at == JOB_NEVER)
			continue;
		if (is_time_to_swap(engine, job, swap, at)) {
			swap_make(job, swap);
			continue;
		}
		any_is_left = true;
		needs_each_step |= job->may_ask || job->may_queue_edges;
	}
	/* A gap may follow any job's step. This flag is tested there in any case. */
	for (unsigned int i = 0; any_is_left && i < engine->count; i++)
		engine->jobs[i]->has_put_off_mail = true;
	return needs_each_step;
}

bool swaps_take_in(struct engine *engine, u64 now)
{
	bool any_is_new = false, had_swaps = engine->has_swaps;

	engine->has_swaps = false;
	for (unsigned int i = 0; i < engine->count; i++) {
		struct job_swap *swap = swap_of(engine->jobs[i]);

		if (likely(!swap))
			continue;
		engine->has_swaps = true;
		if (swap->stage != SWAP_POSTED)
			continue;
		swap->warm_by = now + swap->longest_wait;
		WRITE_ONCE(swap->stage, SWAP_WARMING);
		any_is_new = true;
	}
	return any_is_new || had_swaps != engine->has_swaps;
}

bool swaps_in_chores(struct engine *engine)
{
	for (unsigned int i = 0; i < engine->count; i++) {
		struct job_swap *swap = swap_of(engine->jobs[i]);

		if (swap && swap->stage == SWAP_WARMING) {
			warm_a_while(engine, swap);
			break;
		}
	}
	return make_those_that_are_due(engine);
}

void swaps_after_step(struct engine *engine)
{
	if (engine->has_swaps)
		make_those_that_are_due(engine);
}
