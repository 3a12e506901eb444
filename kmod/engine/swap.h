/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A *swap* puts a rebuilt hyplet in the place of a job's, between two cycles. The job's owner works
 * all of it out beforehand (swap_setup.h), so that the core has only some words to copy.
 *
 * The owner posts it. The core warms the new hyplet, and says so. The owner gives it a time, which
 * is the same for all members of a circuit. The core makes the swap before the first cycle that is
 * due from then on, and says so. Nothing can be refused or taken back once it is posted, but a job
 * that ends answers no more.
 */
#ifndef ENGINE_SWAP_H
#define ENGINE_SWAP_H

#include "circuit.h"
#include "engine.h"

enum swap_stage { SWAP_POSTED, SWAP_WARMING, SWAP_WARM, SWAP_MADE };

/* A variable's number, on its way from the old hyplet to the new */
struct carry {
	const u64 *from;
	u64 *to;
};

/* Times are in ticks. */
struct job_swap {
	u32 stage; /* enum swap_stage; only the core writes it */
	u64 at; /* JOB_NEVER until the owner has given it */
	bool has_company; /* other members are swapped at that time too */
	u64 warm_by;
	u64 make_by; /* with or without a gap; 0 until the core has first looked for one */
	u64 longest_wait; /* for time to warm in, and again for a gap to make the swap in */
	u64 cost;

	/* The runtime's own part. The first takes one short step, and says if it was the last. */
	bool (*warm)(struct job_swap *swap);
	void (*switch_code)(struct job *job, const struct job_swap *swap);
	size_t warmed; /* for `warm` to count in */

	/* What the job and its shared memory are to have */
	u64 budget;
	u64 budget_ns;
	u64 grace_ns;
	bool may_ask;
	bool may_queue_edges;
	u32 gone_values;
	u32 value_count;
	u32 param_count;
	u32 column_count;
	u32 carry_count;
	u64 *values[HYPLET_MAX_VARIABLES];
	u64 *params[HYPLET_MAX_VARIABLES];
	u64 value_addresses[HYPLET_MAX_VARIABLES];
	u64 column_addresses[HYPLET_MAX_VARIABLES];
	struct carry carries[3 * HYPLET_MAX_VARIABLES];
	const u64 *tapped[HYPLET_MAX_VARIABLES]; /* the `from` of each tap on a value */
	struct wire wires[HYPLET_MAX_VARIABLES];
	struct port_call call;

	/* The core reads none of the rest. */
	struct hyplet_variables params_before;
	struct hyplet_variables params_after;
	struct hyplet_variables values_after;
};

/* For the chores: whether a swap has come that they have not seen yet, or the last has gone */
bool swaps_take_in(struct engine *engine, u64 now);

/*
 * For the chores: go on with the engine's swaps. Returns whether one must be tried after each step,
 * which the engine does only while it is shared.
 */
bool swaps_in_chores(struct engine *engine);

/* After a step of a job that has has_put_off_mail set */
void swaps_after_step(struct engine *engine);

/* The swap itself. The job's hyplet must not be in a call, even an interrupted one. */
void swap_make(struct job *job, struct job_swap *swap);

/* The rest are for the owner. It may post one swap at a time, and keeps it until it is made. */
static inline void swap_post(struct job *job, struct job_swap *swap)
{
	/* Pairs with the acquire in swap_of(): the swap is whole before it is seen. */
	smp_store_release(&job->mail.swap, swap);
}

static inline bool swap_has_reached(const struct job_swap *swap, enum swap_stage stage)
{
	/* Pairs with the release in swap_make(): the core is done with the old hyplet. */
	return smp_load_acquire(&swap->stage) >= stage;
}

static inline void swap_give_time(struct job_swap *swap, u64 at, bool has_company)
{
	swap->has_company = has_company;
	/* Pairs with the acquire in make_those_that_are_due(). */
	smp_store_release(&swap->at, at);
}

#endif
