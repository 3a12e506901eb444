/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * While a held core waits for a deadline it touches, over and over, each cache line and page that
 * it will need once the deadline has come. Whatever a nap, a neighbour or Linux has thrown out of
 * the caches and the TLB is then fetched in time that would only have been spun away.
 */
#ifndef NANOVISOR_REHEARSAL_H
#define NANOVISOR_REHEARSAL_H

#include <linux/types.h>

/*
 * The last touch begins this long before the deadline, so that one that misses is over by then, and
 * so are the reads of the counter on either side of it.
 */
#define REHEARSAL_ENDS_NS(clock_costs) (500 + 2ULL * (clock_costs).read_ns)

#define REHEARSAL_TOUCHES 128

/* The first lines of a hyplet, by the addresses that it has for them. Each is mapped, or 0. */
struct first_lines {
	u64 code[4];
	u64 data[8];
};

struct rehearsal {
	u64 ends_before; /* REHEARSAL_ENDS_NS, in ticks */
	u64 *engine_end; /* the touches from here on need the hyplet's page table */
	u64 *end;
	u64 touches[REHEARSAL_TOUCHES]; /* the most urgent first */
};

struct job;

/* In Linux, when the job has its pins and its hyplet */
void rehearsal_plan(struct job *job, u64 ends_before);

/* On the job's core, when it has been given another hyplet */
void rehearsal_plan_hyplet(struct job *job);

#endif
