/* SPDX-License-Identifier: MIT */
/* Swaps (engine/swap.h) for tasks on threads. */
#ifndef RUNNERS_THREAD_SWAP_H
#define RUNNERS_THREAD_SWAP_H

#include "common/loader/loaded.h"

/* This is struct runner's `swap`. */
int thread_swap(struct hyplet_replacement *replacements, const struct loaded *hyplets, size_t count,
		size_t *culprit);

#endif
