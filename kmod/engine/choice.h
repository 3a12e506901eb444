/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Which job is next, on a core that several share?
 *
 * - A job of a faster rank comes first. Jobs of one rank go in the order that they fell due.
 * - A step is begun only if it is sure to be over before any faster job is due. Its hyplet is
 *   interrupted in time for that, and resumed as if it were another step.
 * - A job that has waited for longer than its patience is *overdue*. Overdue jobs come before all
 *   others, the oldest first. That never happens to a set that was admitted by priority and keeps
 *   its budgets. It keeps an overloaded core from starving a slow task, which may be the e-stop.
 *
 * Jobs that were admitted to take turns simply go in the order that they fall due.
 */
#ifndef ENGINE_CHOICE_H
#define ENGINE_CHOICE_H

#include "engine.h"

struct choice {
	struct job *job; /* NULL if no job has anything to do */
	u64 turn; /* when it may begin, which may have passed */
	u64 faster_turn; /* when a faster job next needs the core */
	bool is_overdue;
};

/*
 * For passing a choice to or from a function that is not inlined. The compiler would otherwise keep
 * the choice on the stack, and copy it about even when no such call is made.
 */
static __always_inline struct choice copy_of(const struct choice *choice)
{
	return (struct choice){ choice->job, choice->turn, choice->faster_turn,
				choice->is_overdue };
}

/*
 * A job's place in the queue. After an extra call it goes behind whatever fell due meanwhile, so
 * that a neighbour never waits for two calls of one job.
 */
static __always_inline u64 job_turn(const struct job *job)
{
	return job->due > job->yield_until ? job->due : job->yield_until;
}

static __always_inline u64 later_of(u64 one, u64 other)
{
	return one > other ? one : other;
}

static __always_inline bool has_room(const struct job *job, u64 start, u64 faster_turn)
{
	return start + job->guard < faster_turn;
}

/* Each rank in turn may slip in ahead of the choice so far, if it has room to. */
static __always_inline struct choice choose_by_rank(const struct engine *engine, u64 now)
{
	struct job *const *next = engine->jobs, *const *end = next + engine->count;
	struct choice choice = { .turn = JOB_NEVER, .faster_turn = JOB_NEVER };
	u64 faster_turn = JOB_NEVER;

	while (next != end && faster_turn > now) {
		struct job *first = *next++;
		u64 turn = job_turn(first);

		for (unsigned int peers = first->later_peers; unlikely(peers); peers--, next++) {
			if (job_turn(*next) < turn) {
				first = *next;
				turn = job_turn(first);
			}
		}
		if (has_room(first, later_of(turn, now), faster_turn))
			choice = (struct choice){ first, turn, faster_turn };
		if (turn < faster_turn)
			faster_turn = turn;
	}
	return choice;
}

/* choice.c. Each returns @so_far, unless it finds a job that has a better claim. */
struct choice choose_overdue(struct engine *engine, u64 now, struct choice so_far);
struct choice choose_held_back(struct engine *engine, u64 now, struct choice so_far);

static __always_inline struct choice choose_in_turn(const struct engine *engine, u64 now)
{
	struct choice choice = { .turn = JOB_NEVER, .faster_turn = JOB_NEVER };

	for (unsigned int i = 0; i < engine->count; i++) {
		if (job_turn(engine->jobs[i]) < choice.turn) {
			choice.job = engine->jobs[i];
			choice.turn = job_turn(choice.job);
		}
	}
	choice.is_overdue = choice.turn <= now;
	return choice;
}

static __always_inline struct choice choose(struct engine *engine, u64 now)
{
	struct choice choice;

	if (engine->takes_turns)
		return choose_in_turn(engine, now);
	choice = choose_by_rank(engine, now);
	if (unlikely(now >= engine->none_overdue_until)) {
		struct choice better = choose_overdue(engine, now, copy_of(&choice));

		choice = copy_of(&better);
	}
	if (unlikely(engine->may_hold_back) && choice.turn > now) {
		struct choice better = choose_held_back(engine, now, copy_of(&choice));

		choice = copy_of(&better);
	}
	return choice;
}

/* A job that may have extra calls or edges has taken a @step, which began at job->start. */
void choice_ration_extra_calls(struct engine *engine, struct job *job, enum job_step step);

#endif
