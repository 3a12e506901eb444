// SPDX-License-Identifier: GPL-2.0-only
/* What a swap (engine/swap.h) does on a held core, beyond what it does in every runtime. */
#include "held_swap.h"

#include "port.h"
#include "warming.h"

/* The swap's own words come last, since it is the first to need them. */
bool held_swap_warm(struct job_swap *swap)
{
	if (!nanovisor_warm(&swap->call))
		return false;
	arch_warm((char *)swap + swap->warmed, WARM_STEP);
	swap->warmed += WARM_STEP;
	return swap->warmed >= offsetof(struct job_swap, call.frame.saved);
}

/*
 * The new page table has the old one's ASID, so that is flushed in between. On arm64 the flush also
 * ends with the barrier that this core needs before it fetches code that Linux has written.
 */
void held_swap_switch_code(struct job *job, const struct job_swap *swap)
{
	port_unload(job->engine, job);
	arch_frame_replace(&job->call.frame, &swap->call.frame);
	job->call.first_lines = swap->call.first_lines;
	rehearsal_plan_hyplet(job);
}
