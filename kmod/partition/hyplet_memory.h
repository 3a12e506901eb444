/* SPDX-License-Identifier: GPL-2.0-only */
/* A hyplet's memory in the partition. It has the addresses that an encrypted hyplet has. */
#ifndef PARTITION_HYPLET_MEMORY_H
#define PARTITION_HYPLET_MEMORY_H

#include "payload.h"

/* Its stack, and the page above that */
#define HYPLET_SCRATCH_BYTES (ENCRYPTED_STACK_TOP - ENCRYPTED_STACK_BOTTOM + PAGE_SIZE)

/*
 * What it takes besides its own pages: the scratch, the stub's page and the task's, two upper
 * tables, and a table each for those two pages, the services, the rings and the scratch.
 */
#define HYPLET_OWN_BYTES (HYPLET_SCRATCH_BYTES + 8 * PAGE_SIZE)

/* After job_init(). @slot is the task's index, which gives it its ASID. */
void hyplet_memory_create(struct own_task *task, const struct manifest_task *given,
			  unsigned int slot);

/* Copies a little of a failed assert() to the task's report. Returns whether nothing was left. */
bool hyplet_memory_copy_assertion(struct own_task *task);

#endif
