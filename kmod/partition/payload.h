/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * offlet's payload for a partition: a held hart's nanovisor, with no Linux under it. It is built
 * from the module's own engine, calls and vectors, against the few of Linux's words in stand_ins/.
 * This folder does what the module's driver would: memory, pins, orders and reports.
 */
#ifndef PARTITION_PAYLOAD_H
#define PARTITION_PAYLOAD_H

#include "engine/circuit_setup.h"
#include "protocol/manifest.h"

#define NS_IN_MS 1000000ULL

/* A lone task, or one part of a circuit */
struct own_task {
	struct job *job;
	struct job_snapshot snapshot;
	u64 *root_table; /* of its hyplet's memory */
	struct hyplet_config *config; /* the manifest's */
	struct partition_task *report;

	u64 spare_stats_cleared; /* in bytes */
	unsigned int strings_copied; /* of a failed assert() */
	unsigned int bytes_copied; /* of its next string */
	bool has_faulted; /* in S-mode */
};

/* Nothing here is particular to a hart, so the chores can be tested on a model of one. */
struct payload {
	struct timebase base;
	struct manifest *manifest;
	struct partition_reports *reports;
	struct partition_page *page;
	unsigned int task_count;
	struct own_task *tasks[HYPLET_CORE_TASKS];
	unsigned int whose_turn; /* to have its news published */
	unsigned int whose_spare; /* statistics are being cleared */
	u64 under_way_by; /* in ticks; see PARTITION_FIRST_CYCLES_MS */
};

extern const struct engine_header engine_header;
extern struct payload payload;
extern struct nanovisor own_nanovisor;

/* The place in the payload's file that one of the manifest's offsets names */
static inline void *in_file(u64 offset)
{
	return (void *)payload.manifest - (engine_header.engine_bytes - offset);
}

static inline u64 ticks_in_ms(u64 ms)
{
	return timebase_ticks(&payload.base, ms * NS_IN_MS);
}

#endif
