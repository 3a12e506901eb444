/* SPDX-License-Identifier: GPL-2.0-only */
/* These fit struct job_swap's `warm` and `switch_code`. */
#ifndef NANOVISOR_HELD_SWAP_H
#define NANOVISOR_HELD_SWAP_H

#include "engine/swap.h"

bool held_swap_warm(struct job_swap *swap);
void held_swap_switch_code(struct job *job, const struct job_swap *swap);

#endif
