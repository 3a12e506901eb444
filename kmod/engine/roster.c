// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Jobs join, change and leave, always between two cycles. */
#include "roster.h"

#include "circuit.h"
#include "costs.h"
#include "plan.h"
#include "port.h"
#include "swap.h"

/* A circuit starts this many times spin_below ahead, so that every part hears of it in time. */
#define START_NOTICE 5

/* Warming has only idle time, and a core may have none. After this long a job starts cold. */
#define LONGEST_WARMING_NS 100000000

void engine_init(struct engine *engine, const struct timebase *base)
{
	engine->base = *base;
	engine->shortest = JOB_NEVER;
	engine->chores_every = timebase_ticks(base, CHORES_EVERY_NS);
	engine->poll_guard = timebase_ticks(base, 1000);
	engine->max_poll_gap = timebase_ticks(base, MAX_POLL_GAP_NS);
	engine->spin_below = timebase_ticks(base, 200000);
	engine->least_margin = timebase_ticks(base, 50000);
	engine->most_margin = timebase_ticks(base, 20000000);
	engine->nap_margin = timebase_ticks(base, 1000000);
	engine->pulse_wait = timebase_ticks(base, HYPLET_PULSE_WAIT_NS);
	engine->lead = timebase_ticks(base, INTERRUPT_COST_NS);
	engine->short_call = timebase_ticks(base, SHORT_CALL_NS);
}

static bool is_served_in_slack(enum job_phase phase)
{
	return phase == JOB_WARMING || phase == JOB_WAITING;
}

void roster_move(struct engine *engine, struct job *job, enum job_phase phase)
{
	/* The first job to wait has not been kept waiting yet. */
	if (engine->is_shared && !engine->jobs_in_slack && is_served_in_slack(phase))
		engine->polled_at = port_now(engine);
	engine->jobs_in_slack += is_served_in_slack(phase) - is_served_in_slack(job->phase);
	if (phase == JOB_TIMED)
		job->due = job_deadline(job);
	else if (phase == JOB_READY)
		job->due = job->ready_at;
	else
		job->due = JOB_NEVER;
	engine_note_wait(engine, job, job->due);
	job->phase = phase;
}

/* A job that is left alone in the middle of a call must finish it as it began. */
static bool needs_sharing(const struct engine *engine)
{
	const struct job *job = engine->jobs[0];

	if (engine->count != 1)
		return engine->count > 1;
	return job->part || job->phase == JOB_READY || job->phase == JOB_INTERRUPTED;
}

static void set_guards(struct engine *engine)
{
	u64 choices_ns = LEAD_NS(engine->count) - INTERRUPT_COST_NS;
	u64 lead;

	if (engine->has_swaps)
		choices_ns += SWAP_SEARCH_COST_NS(engine->count);
	lead = engine->lead + timebase_ticks(&engine->base, choices_ns);
	engine->chores_cost = lead + engine->port_chores +
			      timebase_ticks(&engine->base, CHORES_COST_NS(engine->count));
	for (unsigned int i = 0; i < engine->count; i++) {
		struct job *job = engine->jobs[i];

		job->guard = lead + job->step_cost;
		if (job->guard > engine->timeline.longest_gap)
			engine->timeline.longest_gap = job->guard;
		if (job->poll_cost && lead + job->poll_cost > engine->longest_poll)
			engine->longest_poll = lead + job->poll_cost;
	}
	if (engine->longest_poll < lead + engine->poll_guard)
		engine->longest_poll = lead + engine->poll_guard;
}

/* Call this when the set of jobs has changed. */
static void recompute_limits(struct engine *engine)
{
	const struct job *next = NULL;

	engine->shortest = JOB_NEVER;
	engine->takes_turns = false;
	engine->has_pollers = false;
	engine->has_parts = false;
	for (unsigned int i = engine->count; i--; next = engine->jobs[i]) {
		struct job *job = engine->jobs[i];

		job->later_peers = next && next->rank == job->rank ? next->later_peers + 1 : 0;
		if (job->period && (u64)(job->period >> 64) < engine->shortest)
			engine->shortest = (u64)(job->period >> 64);
		if (!READ_ONCE(job->patience))
			engine->takes_turns = true;
		if (job->ops->poll)
			engine->has_pollers = true;
		if (job->part)
			engine->has_parts = true;
	}
	engine->longest_poll = 0;
	engine->timeline.longest_gap = 0;
	if (!engine->is_timeless)
		set_guards(engine);
	/* Only the chores make it false again. */
	if (needs_sharing(engine))
		engine->is_shared = true;
	/* Do the chores at once, since they are what lets an idle engine quit. */
	if (!engine->count)
		engine->chores_at = 0;
}

static bool in_same_circuit(const struct job *one, const struct job *other)
{
	return one->part && other->part && one->part->circuit == other->part->circuit;
}

static bool goes_before(const struct job *one, const struct job *other)
{
	if (one->rank != other->rank)
		return one->rank < other->rank;
	/* A transfer's values come later than any peer's start, so it need delay none of those. */
	if (!one->transfer.config != !other->transfer.config)
		return !one->transfer.config;
	if (in_same_circuit(one, other))
		return one->part->run_order < other->part->run_order;
	return one->arrival < other->arrival;
}

/* The list is all but sorted already. */
static void sort_jobs(struct engine *engine)
{
	for (unsigned int sorted = 1; sorted < engine->count; sorted++) {
		struct job *job = engine->jobs[sorted];
		unsigned int i = sorted;

		for (; i && goes_before(job, engine->jobs[i - 1]); i--)
			engine->jobs[i] = engine->jobs[i - 1];
		engine->jobs[i] = job;
	}
}

/* Hyplets of one program share memory, so they share a rank: that of the fastest. */
static void rank_program(struct engine *engine, u32 program)
{
	u64 rank = JOB_RANK_LAST;

	if (!program)
		return;
	for (unsigned int i = 0; i < engine->count; i++)
		if (engine->jobs[i]->program == program && engine->jobs[i]->own_rank < rank)
			rank = engine->jobs[i]->own_rank;
	for (unsigned int i = 0; i < engine->count; i++)
		if (engine->jobs[i]->program == program)
			engine->jobs[i]->rank = rank;
	sort_jobs(engine);
}

/* port_now() is inlined, so it has no address of its own. */
static u64 read_counter(struct engine *engine)
{
	return port_now(engine);
}

static void attach_transfer(struct engine *engine, struct job *job)
{
	struct transfer *transfer = &job->transfer;

	if (!transfer->driver)
		transfer->driver =
			transfer->config->protocol == HYPLET_SPI ? &spi_on_lines : &i2c_on_lines;
	/* An edge may come just before the counter ticks, so a wait needs one tick more. */
	if (!engine->is_timeless) {
		transfer->half_clock++;
		transfer->low_clock++;
		transfer->data_hold++;
	}
	job->warm_by += transfer->settle;
	transfer_let_bus_rest(job);
}

static void attach(struct engine *engine, struct job *job)
{
	job->engine = engine;
	job->read_counter = read_counter;
	job->rank = job->own_rank;
	job->arrival = engine->attached;
	job->warm_by = port_now(engine) + timebase_ticks(&engine->base, LONGEST_WARMING_NS);
	if (job->transfer.config)
		attach_transfer(engine, job);
	for (unsigned int i = 0; i < engine->count; i++)
		if (in_same_circuit(job, engine->jobs[i]))
			job->arrival = engine->jobs[i]->arrival;
	engine->jobs[engine->count++] = job;
	rank_program(engine, job->program);
	sort_jobs(engine);
	recompute_limits(engine);
	roster_move(engine, job, JOB_WARMING);
}

static void begin_part(struct engine *engine, struct job *job)
{
	job_begin_together(job, job->part->circuit->start);
	roster_move(engine, job, job->on_demand ? JOB_WAITING : JOB_TIMED);
	if (!job->on_demand && job->due >= job->end) {
		job->step = JOB_FINISH;
		job->due = job->finish_at;
	}
}

static void warm_part(struct engine *engine, struct job *job, u64 now)
{
	if (!circuit_agree_start(job->part, now + START_NOTICE * engine->spin_below))
		return;
	begin_part(engine, job);
	if (job->part->circuit->start > now && job->warm_by > now)
		return;
	/* The start has come, or turns are rare, so the others can't wait for theirs to hear of it.
	 */
	for (unsigned int i = 0; i < engine->count; i++)
		if (engine->jobs[i]->phase == JOB_WARMING && in_same_circuit(job, engine->jobs[i]))
			begin_part(engine, engine->jobs[i]);
}

/* A job starts at the grid's next deadline that leaves time to prepare. */
static void end_warming(struct engine *engine, struct job *job)
{
	if (job->part) {
		warm_part(engine, job, port_now(engine));
		return;
	}
	job_begin(job, port_now(engine) + engine->spin_below);
	roster_move(engine, job, job->on_demand ? JOB_WAITING : JOB_TIMED);
}

void roster_warm(struct engine *engine, struct job *job)
{
	if (job->transfer.config && !transfer_warm(job))
		return;
	if (!job->has_hyplet || port_warm(engine, job))
		end_warming(engine, job);
}

static void make_safe(struct engine *engine, struct job *job)
{
	engine->running = job;
	if (!job->pins_broken)
		job_make_safe(job);
	engine->running = NULL;
}

/* Their pins come first. The jobs themselves end at their next steps, or in the chores. */
static void fail_circuit_of(struct engine *engine, const struct job *culprit)
{
	circuit_fail(culprit->part->circuit);
	for (unsigned int i = 0; i < engine->count; i++)
		if (engine->jobs[i] != culprit && in_same_circuit(culprit, engine->jobs[i]) &&
		    !engine->jobs[i]->transfer.is_leaving)
			make_safe(engine, engine->jobs[i]);
	if (engine->chores_at > port_now(engine))
		engine->chores_at = port_now(engine);
}

/* A device such as a DAC keeps its output when its bus is at rest, until it is sent a safe one. */
static bool stay_for_safe_send(struct engine *engine, struct job *job)
{
	/* Its device may still be selected, so it keeps the bus, and Linux makes the lines safe. */
	if (job->pins_broken) {
		job->transfer.is_stalled = true;
		return false;
	}
	transfer_abandon(&job->transfer);
	if (!transfer_begin_leaving(job, port_now(engine) + engine->pulse_wait))
		return false;
	roster_move(engine, job, JOB_WAITING);
	return true;
}

/* Nothing would poll a message of `setup` until the first cycle, which makes it again. */
static void cut_warming_short(struct engine *engine, struct job *job)
{
	if (job->transfer.errand != ERRAND_NONE) {
		make_safe(engine, job);
		transfer_abandon(&job->transfer);
		transfer_let_bus_rest(job);
	}
	end_warming(engine, job);
}

static bool has_failed_in_own_step(const struct job *job)
{
	return job->failed &&
	       (HYPLET_IS_OWN_FAULT(job->fault.reason) || job->fault.reason == HYPLET_UNDERRUN);
}

/* A neighbour may be late because of the step that failed, such as a runaway's. */
static void note_end(struct engine *engine, struct job *job)
{
	if (has_failed_in_own_step(job)) {
		timeline_add(&engine->timeline, HYPLET_CAUSE_CALL, job, job->start, job->ended_at);
		if (job->recorder)
			recorder_add_failure(job);
	}
	timeline_forget(&engine->timeline, job, has_failed_in_own_step(job));
}

void roster_end(struct engine *engine, struct job *job)
{
	unsigned int kept = 0;

	if (job->transfer.is_leaving && !job->pins_broken && port_now(engine) < job->stop_by)
		return;
	make_safe(engine, job);
	if (job->part) {
		job->part->has_ended = true;
		if (job->failed && job->fault.reason != HYPLET_CIRCUIT_FAILED)
			fail_circuit_of(engine, job);
	}
	if (job->transfer.config && stay_for_safe_send(engine, job))
		return;
	if (transfer_owes_safe_send(&job->transfer))
		job->counters.lost_safe_sends++;
	if (job->has_hyplet)
		port_unload(engine, job);

	for (unsigned int i = 0; i < engine->count; i++)
		if (engine->jobs[i] != job)
			engine->jobs[kept++] = engine->jobs[i];
	engine->count = kept;
	rank_program(engine, job->program);
	recompute_limits(engine);
	job->ended_at = port_now(engine);
	note_end(engine, job);
	roster_move(engine, job, JOB_ENDED);
	job_let_go(job);
}

void engine_fail(struct engine *engine, struct job *job, const struct hyplet_fault *fault)
{
	if (!job->failed) {
		job_blame(job, fault);
		job->latest.call_ticks = CYCLE_HAD_NO_CALL;
	}
	job->failed = true;
	roster_end(engine, job);
}

static void fail_all(struct engine *engine, enum hyplet_reason reason, u64 now)
{
	struct hyplet_fault fault = {
		.reason = reason,
		.time_ns = clock_time_ns(&engine->base.clock, now),
	};

	/* Backwards, since a job that ends is taken out of the list. One that is leaving stays. */
	for (unsigned int i = engine->count; i--;)
		engine_fail(engine, engine->jobs[i], &fault);
}

static void take_arrival(struct engine *engine)
{
	/* Pairs with the release in engine_attach(). */
	if (smp_load_acquire(&engine->arrived) == engine->attached)
		return;
	engine_catch_up(engine);
	attach(engine, engine->arrivals[engine->attached++ % PORT_MAX_JOBS]);
}

void roster_follow_circuit(struct engine *engine, struct job *job, u64 now)
{
	struct hyplet_fault fault = {
		.reason = HYPLET_CIRCUIT_FAILED,
		.time_ns = clock_time_ns(&job->clock, now),
	};

	engine_fail(engine, job, &fault);
}

static void take_order(struct job *job, u64 now)
{
	struct job_mail *mail = &job->mail;
	/* Pairs with the release in job_post(). */
	u64 posted = smp_load_acquire(&mail->posted);

	if (posted == job->answered)
		return;
	if (mail->order == JOB_SET) {
		job_set(job, &mail->set, clock_time_ns(&job->clock, now));
	} else {
		engine_catch_up(job->engine);
		job_use_stats(job, mail->stats);
	}
	/* Pairs with the acquire in job_has_answered(). */
	smp_store_release(&job->answered, posted);
}

void roster_read_mail(struct engine *engine, struct job *job, u64 now)
{
	struct part *part = job->part;

	if (part && READ_ONCE(part->circuit->has_failed)) {
		roster_follow_circuit(engine, job, now);
		return;
	}
	if (part && part->has_foreign_conditions) {
		engine->running = job;
		interlock_hold_if_told(part);
	}
	if (part && part->is_head)
		circuit_begin_set(part->circuit, now + engine->max_poll_gap);

	/* Parameters change between two calls, and a clean stop lets a call finish. */
	job->has_put_off_mail = job->phase == JOB_INTERRUPTED;
	if (!job->has_put_off_mail) {
		take_order(job, now);
		if (part && READ_ONCE(part->circuit->sets_begun) != part->sets_done)
			circuit_take_set(part, job->due, clock_time_ns(&job->clock, now));
	}
	if (READ_ONCE(job->mail.stop_at_once) ||
	    (job->stopping && job->phase == JOB_WAITING && now >= job->stop_by))
		roster_end(engine, job);
	else if (READ_ONCE(job->mail.stop_cleanly) && !job->stopping && !job->has_put_off_mail)
		plan_stop(engine, job, now);
}

bool roster_chores(struct engine *engine, u64 now)
{
	enum hyplet_reason trouble;

	/* First, so that no job is left waiting when the port decides that the core is idle. */
	take_arrival(engine);
	trouble = port_alive(engine, now);
	WRITE_ONCE(engine->progress, engine->progress + 1);
	if (trouble)
		fail_all(engine, trouble, now);
	/* Backwards, since a job that ends is taken out of the list. */
	for (unsigned int i = engine->count; i--;) {
		struct job *job = engine->jobs[i];

		if (job->phase == JOB_WARMING && now >= job->warm_by)
			cut_warming_short(engine, job);
		roster_read_mail(engine, job, now);
	}
	engine->running = NULL;
	engine->is_shared = needs_sharing(engine);
	/* A swap's task may have been admitted again, with other patience for every job. */
	if (swaps_take_in(engine, now))
		recompute_limits(engine);
	if (engine->has_swaps && swaps_in_chores(engine))
		engine->is_shared = true;
	if (engine->count == 1)
		engine->jobs[0]->interrupt_at = JOB_NEVER;
	/* Only a shared engine ends a hold, and one that lasted would drop every later extra call.
	 */
	if (engine->count == 1 && !engine->is_shared)
		engine->jobs[0]->held_back_until = 0;
	engine->chores_at = now + engine->chores_every;
	return engine->count || !engine->quit_when_idle;
}
