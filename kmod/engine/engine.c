// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Serve each job when it is due, and use the time in between. */
#include "choice.h"
#include "edge_steps.h"
#include "steps.h"
#include "swap.h"
#include "wires.h"

/* The gap that the chores want, as a multiple of engine->poll_guard */
#define CHORES_GAP_IN_GUARDS 8

static noinline void do_chores(struct engine *engine, u64 now)
{
	engine->running = NULL;
	engine->has_quit = !roster_chores(engine, now);
	/* A stop may have given any job another turn. */
	engine->none_overdue_until = 0;
	timeline_add(&engine->timeline, HYPLET_CAUSE_CHORES, NULL, now, port_now(engine));
}

/* A member's call or cycle is over. */
static __always_inline void finish_part(struct part *part, enum job_step step)
{
	part_after_call(part);
	if (unlikely(part->is_held) && step == JOB_CYCLE)
		interlock_release_if_clear(part);
}

/*
 * Returns whether the job has changed its phase. If the offlet is done, a job that is alone or has
 * no hyplet ends its cycle too.
 */
static __always_inline bool poll_offlet(struct engine *engine, struct job *job, u64 now)
{
	u64 now_ns = clock_time_ns(&job->clock, now);
	unsigned int answer = 0;

	if (job->ops->poll)
		answer = job->ops->poll(&job->io, now_ns);
	if (answer & OFFLET_WAIT)
		return false;
	if (answer & OFFLET_ROW && job->has_hyplet)
		job->has_row = true;
	else if (answer & OFFLET_ROW)
		job_emit(job, now_ns);
	job->ready_at = now;

	if (engine->is_shared && job->has_hyplet) {
		roster_move(engine, job, JOB_READY);
		return true;
	}
	serve_ready_job(engine, job, now);
	/* A job that has ended is no longer `running`, and may have been freed. */
	if (!engine->running)
		return true;
	if (job->part)
		finish_part(job->part, JOB_CYCLE);
	/* A server that is alone is waiting again, so the polling can go straight on. */
	return !job->is_server;
}

/* One step for a job that has no deadline just now. Returns whether it has changed its phase. */
static __always_inline bool serve_in_slack(struct engine *engine, struct job *job, u64 now)
{
	engine->running = job;
	if (job->phase == JOB_WARMING) {
		roster_warm(engine, job);
		return job->phase != JOB_WARMING;
	}
	if (unlikely(job->part) && READ_ONCE(job->part->circuit->has_failed) &&
	    !job->transfer.is_leaving) {
		roster_follow_circuit(engine, job, now);
		return true;
	}
	if (job->on_demand && now >= job->end) {
		roster_end(engine, job);
		return true;
	}
	return poll_offlet(engine, job, now);
}

/* Admission allows for polls, but warming has only the time that nothing else wants. */
enum round { WAITING_JOBS, WAITING_AND_WARMING_JOBS };

/*
 * Give each job in the slack one turn, for as long as that can't run into the time @until. Returns
 * whether the round was whole and changed nothing.
 */
static bool poll_round(struct engine *engine, u64 now, u64 until, enum round round)
{
	unsigned int i = engine->next_poll;

	engine->polled_at = now;
	for (unsigned int left = engine->count; left; left--, i++) {
		struct job *job;

		if (i >= engine->count)
			i = 0;
		job = engine->jobs[i];
		if (job->phase != JOB_WAITING &&
		    (job->phase != JOB_WARMING || round == WAITING_JOBS))
			continue;
		/* The next round takes up from here, so that short gaps starve nobody. */
		if (now + engine->longest_poll >= until) {
			engine->next_poll = i;
			return false;
		}
		if (serve_in_slack(engine, job, now)) {
			engine->next_poll = i + 1;
			return false;
		}
		now = port_now(engine);
	}
	return true;
}

/* Only the last of the polls can have run into a deadline, so all count as that job's. */
static void note_polls(struct engine *engine)
{
	if (engine->running)
		timeline_add(&engine->timeline, HYPLET_CAUSE_STEP, engine->running,
			     engine->polled_at, port_now(engine));
}

/* Poll until @until is near, or the chores are due, or some job has something else to do. */
static noinline void poll_in_slack(struct engine *engine, u64 now, u64 until)
{
	unsigned int jobs_in_slack = engine->jobs_in_slack;

	engine->slack_until = until;
	while (poll_round(engine, now, until, WAITING_AND_WARMING_JOBS)) {
		port_polled(engine, until);
		now = port_now(engine);
		if (now >= engine->chores_at || jobs_in_slack != engine->jobs_in_slack ||
		    now + engine->longest_poll >= until)
			break;
	}
	note_polls(engine);
}

/*
 * Sleep towards @due, but wake early by a margin of twice the worst recent oversleep. The margin
 * shrinks a little at each nap, so that one bad wake-up isn't paid for in spinning for ever.
 */
static noinline void nap_until_near(struct engine *engine, u64 due)
{
	u64 until = due - engine->nap_margin, margin;
	s64 over;

	if (until > engine->chores_at)
		until = engine->chores_at;
	port_nap(engine, until);
	over = (s64)(port_now(engine) - until);
	if (over > 0)
		timeline_add(&engine->timeline, HYPLET_CAUSE_OVERSLEEP, NULL, until, until + over);
	margin = engine->nap_margin - engine->nap_margin / 1024;
	if (2 * over > (s64)margin)
		margin = 2 * over;
	if (margin < engine->least_margin)
		margin = engine->least_margin;
	if (margin > engine->most_margin)
		margin = engine->most_margin;
	engine->nap_margin = margin;
}

/*
 * Poll or nap until @due is near. Returns false when it is time to serve that deadline, and true if
 * the caller should look again, since the next job may now be another.
 */
static noinline bool use_slack(struct engine *engine, u64 now, u64 due)
{
	if (engine->jobs_in_slack) {
		if (now + engine->longest_poll >= due)
			return false;
		poll_in_slack(engine, now, due);
	} else if (due > now + engine->spin_below + engine->nap_margin) {
		nap_until_near(engine, due);
	} else {
		/*
		 * Too near for a nap, but a spin all the way there might keep the chores waiting.
		 */
		return due > now + engine->chores_every + engine->spin_below;
	}
	return true;
}

static __always_inline bool has_slack(const struct engine *engine, u64 now, u64 due)
{
	return unlikely(engine->jobs_in_slack) || due > now + engine->spin_below;
}

static __always_inline bool is_gap_for_chores(const struct engine *engine, u64 now, u64 until)
{
	return until > now + CHORES_GAP_IN_GUARDS * engine->poll_guard + engine->port_chores;
}

/* These two return the job to serve now, or else NULL, having used some of the time. */
static __always_inline struct job *next_alone(struct engine *engine, u64 now)
{
	struct job *job = engine->jobs[0];
	u64 due = likely(engine->count) ? job->due : JOB_NEVER;

	/* Chores that are due wait for a gap, but for one more interval at most. */
	if (unlikely(now >= engine->chores_at) &&
	    (is_gap_for_chores(engine, now, due) ||
	     now >= engine->chores_at + engine->chores_every)) {
		do_chores(engine, now);
		return NULL;
	}
	if (has_slack(engine, now, due) && use_slack(engine, now, due))
		return NULL;
	/* With a period too short for a nap, go from cycle to cycle until the chores are due. */
	job->undisturbed_until =
		(u64)(job->period >> 64) < engine->spin_below ? engine->chores_at : 0;
	return job;
}

/* How long chores or polls that have waited for a gap may have the core, ahead of @choice */
static u64 end_of_spare_time(const struct engine *engine, u64 now, const struct choice *choice)
{
	if (choice->turn > now)
		return choice->turn;
	if (choice->is_overdue)
		return JOB_NEVER;
	/* One of the fastest jobs is kept waiting only if it has had to wait for long anyway. */
	if (choice->job->rank == engine->jobs[0]->rank && now < choice->turn + engine->max_poll_gap)
		return now;
	return choice->faster_turn;
}

/* A core with no gap at all, such as one that is overloaded, must still hear of a stop. */
static u64 longest_wait_for_gap(const struct engine *engine)
{
	return 2 * engine->chores_every;
}

static noinline bool do_chores_if_room(struct engine *engine, u64 now, struct choice choice)
{
	u64 waited = now - engine->chores_at;
	u64 until = end_of_spare_time(engine, now, &choice);
	bool has_room = until > now + engine->chores_cost;

	/* At first they take only a wide gap that delays no job's start. */
	if (waited < engine->chores_every) {
		bool is_free = choice.turn > now || choice.job->phase == JOB_INTERRUPTED;

		if (!is_free || !has_room || !is_gap_for_chores(engine, now, until))
			return false;
	} else if (!has_room && waited < longest_wait_for_gap(engine)) {
		return false;
	}
	do_chores(engine, now);
	return true;
}

/* Waiting offlets have had no look for max_poll_gap. Returns whether they have had one now. */
static noinline bool poll_if_room(struct engine *engine, u64 now, struct choice choice)
{
	u64 until = end_of_spare_time(engine, now, &choice);

	/* Polls wait their turn too, so that no job waits for more than one round of them. */
	if (engine->takes_turns && choice.turn < engine->polled_at + engine->max_poll_gap)
		return false;
	if (engine->takes_turns || now - engine->polled_at >= longest_wait_for_gap(engine))
		until = JOB_NEVER;
	if (now + engine->longest_poll >= until)
		return false;
	engine->slack_until = 0;
	if (until == JOB_NEVER && (choice.turn > now || choice.job->phase != JOB_INTERRUPTED))
		poll_round(engine, now, until, WAITING_AND_WARMING_JOBS);
	else
		poll_round(engine, now, until, WAITING_JOBS);
	note_polls(engine);
	return true;
}

/* A transfer moves only while it is polled, so a slower job's long call must make way for it. */
static noinline bool must_make_way(const struct engine *engine, struct choice choice)
{
	const struct job *job = choice.job;

	if (!job->has_hyplet || job->budget <= engine->short_call || choice.is_overdue)
		return false;
	for (struct job *const *faster = engine->jobs; (*faster)->rank < job->rank; faster++)
		if ((*faster)->phase == JOB_WAITING && (*faster)->transfer.config &&
		    !(*faster)->transfer.is_stalled)
			return true;
	return false;
}

/* Some job is in the slack, and @choice is due. Returns whether polls have come first. */
static noinline bool poll_ahead_of(struct engine *engine, u64 now, struct choice choice)
{
	if (now - engine->polled_at > engine->max_poll_gap && poll_if_room(engine, now, choice))
		return true;
	if (choice.job->phase != JOB_INTERRUPTED || !must_make_way(engine, choice))
		return false;
	poll_in_slack(engine, now, choice.faster_turn);
	return true;
}

/* When a hyplet that begins or resumes at @start must give the core back */
static __always_inline u64 time_to_interrupt(const struct engine *engine,
					     const struct choice *choice, u64 start)
{
	u64 for_upkeep = engine->chores_at + engine->chores_every;
	u64 for_faster = choice->faster_turn - choice->job->guard;

	/* The chores are how a circuit's part hears of a hold or a failure on another core. */
	if (unlikely(engine->takes_turns)) {
		if (!engine->has_parts)
			return JOB_NEVER;
		return later_of(for_upkeep, start + engine->max_poll_gap);
	}
	/* Faster jobs are late in any case, and each turn must be long enough to be of use. */
	if (unlikely(choice->is_overdue) && choice->faster_turn < start + engine->shortest)
		return start + engine->shortest;
	if (engine->jobs_in_slack && engine->has_pollers)
		for_upkeep =
			start + (must_make_way(engine, copy_of(choice)) ? engine->short_call :
									  engine->max_poll_gap);
	else if (for_upkeep < start + engine->max_poll_gap)
		for_upkeep = start + engine->max_poll_gap;
	return for_faster < for_upkeep ? for_faster : for_upkeep;
}

/* What other cores have to say is read as late as it can be. */
static noinline void listen_to_other_cores(struct engine *engine, struct job *job, u64 start)
{
	if (start > job->guard)
		port_spin(engine, start - job->guard);
	if (job->part->has_foreign_conditions)
		interlock_hold_if_told(job->part);
	wires_import(job->part);
}

/* Before a step of a circuit's part. Returns false if the job has ended instead. */
static __always_inline bool prepare_part(struct engine *engine, struct job *job, u64 start)
{
	struct part *part = job->part;
	const struct circuit *circuit = part->circuit;

	if (unlikely(READ_ONCE(circuit->has_failed))) {
		roster_follow_circuit(engine, job, port_now(engine));
		return false;
	}
	if (job->phase == JOB_INTERRUPTED)
		return true;
	if (unlikely(part->listens_afar))
		listen_to_other_cores(engine, job, start);
	if (unlikely(job->step == JOB_EDGE))
		return true;
	if (unlikely(READ_ONCE(circuit->sets_begun) != part->sets_done))
		circuit_take_set(part, job->due, clock_time_ns(&job->clock, start));
	part_before_call(part);
	return true;
}

static __always_inline struct job *next_of_several(struct engine *engine, u64 now)
{
	struct choice choice = choose(engine, now);
	struct job *job = choice.job;
	u64 start = later_of(choice.turn, now);

	if (unlikely(now >= engine->chores_at) && do_chores_if_room(engine, now, copy_of(&choice)))
		return NULL;
	if (choice.turn > now && has_slack(engine, now, choice.turn) &&
	    use_slack(engine, now, choice.turn))
		return NULL;
	if (unlikely(engine->jobs_in_slack) && poll_ahead_of(engine, now, copy_of(&choice)))
		return NULL;

	/* A step waits only until it is due, which for a call that is held back is too soon. */
	if (unlikely(job->held_back_until))
		port_spin(engine, start);
	job->undisturbed_until = 0;
	engine->step_from = start;
	job->interrupt_at = time_to_interrupt(engine, &choice, start);
	engine->running = job;
	if (job->part && !prepare_part(engine, job, start))
		return NULL;
	return job;
}

/* After a step of the kind @step on a shared core, which has not ended the job. Returns the time.
 */
static __always_inline u64 after_shared_step(struct engine *engine, struct job *job,
					     enum job_step step, u64 now)
{
	/* job->start is older for a call that was resumed or ready, and is an edge's end. */
	u64 began = step == JOB_EDGE ? engine->step_from : later_of(engine->step_from, job->start);

	timeline_add(&engine->timeline, HYPLET_CAUSE_CALL, job, began, now);
	if (job->phase == JOB_INTERRUPTED || (job->phase == JOB_WAITING && !job->on_demand))
		return now;
	if (job->may_ask || job->may_queue_edges)
		choice_ration_extra_calls(engine, job, step);
	if (job->rank != engine->jobs[0]->rank)
		engine_note_wait(engine, job, job->due);
	if (likely(!job->part && !job->has_put_off_mail))
		return now;
	if (job->part && step != JOB_EDGE)
		finish_part(job->part, step);
	if (unlikely(job->has_put_off_mail)) {
		roster_read_mail(engine, job, now);
		swaps_after_step(engine);
	}
	return port_now(engine);
}

/* Returns the time. */
static __always_inline u64 serve(struct engine *engine, struct job *job)
{
	if (unlikely(job->phase != JOB_TIMED)) {
		if (job->phase == JOB_INTERRUPTED)
			return resume_call(engine, job);
		serve_ready_job(engine, job, port_now(engine));
		return port_now(engine);
	}
	if (likely(job->step == JOB_CYCLE))
		return serve_deadlines(engine, job);
	if (job->step == JOB_EXTRA_CALL)
		return serve_extra_call(engine, job);
	if (job->step == JOB_EDGE)
		return serve_edges(engine, job, port_now(engine));
	return serve_finish(engine, job);
}

void engine_run(struct engine *engine)
{
	u64 now = port_now(engine);

	engine->has_quit = false;
	for (;;) {
		struct job *job;
		enum job_step step;

		if (engine->is_shared)
			job = next_of_several(engine, now);
		else
			job = next_alone(engine, now);
		if (!job) {
			if (engine->has_quit)
				return;
			now = port_now(engine);
			continue;
		}
		engine->running = job;
		step = job->step;
		now = serve(engine, job);
		/* A job that has ended is no longer `running`, and may have been freed. */
		if (engine->is_shared && engine->running)
			now = after_shared_step(engine, engine->running, step, now);
	}
}
