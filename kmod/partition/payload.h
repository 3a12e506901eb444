/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * offlet's payload for a partition: a held hart's nanovisor, with no Linux under it. It is built
 * from the module's own engine, calls and vectors, against the few of Linux's words in stand_ins/.
 * This folder does what the module's driver would: memory, pins, orders and reports.
 */
#ifndef PARTITION_PAYLOAD_H
#define PARTITION_PAYLOAD_H

#include <linux/minmax.h>

#include "engine/circuit_setup.h"
#include "nanovisor.h"
#include "protocol/manifest.h"

/* A lone task, or one part of a circuit */
struct own_task {
	struct job job;
	struct job_snapshot snapshot;
	struct arch_space space;
	struct hyplet_config *config; /* the manifest's */
	struct partition_task *report;

	u64 spare_stats_cleared; /* in bytes */
	unsigned int strings_copied; /* of a failed assert() */
};

struct payload {
	struct nanovisor nanovisor;
	struct timebase base;
	struct manifest *manifest;
	struct partition_reports *reports;
	struct partition_page *page;
	unsigned int task_count;
	struct own_task *tasks[HYPLET_CORE_TASKS];
};

extern const struct engine_header engine_header;
extern struct payload payload;

/* The place in the payload's file that one of the manifest's offsets names */
static inline void *in_file(u64 offset)
{
	return (void *)payload.manifest - (engine_header.engine_bytes - offset);
}

static inline u64 ticks_in_ms(u64 ms)
{
	return timebase_ticks(&payload.base, ms * NSEC_PER_MSEC);
}

#endif
