/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The owner's side of a swap (swap.h), in Linux or in a process. None of this is real-time. */
#ifndef ENGINE_SWAP_SETUP_H
#define ENGINE_SWAP_SETUP_H

#include "setup.h"
#include "swap.h"

/* From the time that a circuit's swaps are given to that time itself, so that every core hears */
#define SWAP_NOTICE_NS 5000000

struct swap_parts {
	const struct job *job;
	const struct job_snapshot *snapshot;
	const struct hyplet_config *config; /* as it will be, once swap_widen_config() has been */
	const struct timebase *base;
	const struct hyplet_replacement *replacement;

	/* Where the engine has a word of a hyplet's data; NULL if @address is not one */
	u64 *(*find_word)(const void *memory, u64 address);
	const void *old_memory, *new_memory;
};

/*
 * Have @config allow for both its own hyplet and @replacement. Returns whether that is more than it
 * did, so that the task must be admitted again.
 */
bool swap_widen_config(struct hyplet_config *config, const struct hyplet_replacement *replacement);

/*
 * Fill in @swap, which must be zero, but for `warm`, `switch_code` and `call`. Returns -EINVAL if
 * the replacement's lists don't go on from the job's.
 */
int swap_prepare(struct job_swap *swap, const struct swap_parts *parts);

/* From before it is posted until swap_publish(), this stands in for job_may_set(). */
bool swap_may_set(const struct job_swap *swap, const struct hyplet_set *set);

/* Once sets go by swap_may_set(): whether the new hyplet allows the numbers of those it keeps. */
bool swap_params_fit(const struct job_swap *swap, const struct job *job, u32 kept_params);

/* Once it is made, and while the new hyplet's memory exists */
void swap_publish(const struct job_swap *swap, struct job_snapshot *snapshot);

#endif
