/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Giving a job its recorder. None of this is real-time. */
#ifndef ENGINE_RECORDER_SETUP_H
#define ENGINE_RECORDER_SETUP_H

#include "recorder_read.h"
#include "setup.h"

/*
 * The memory that the job's recorder needs, or 0 if it has no cycles to record. Call these two once
 * its values and its circuit's links are in place, and before it starts.
 */
size_t recorder_bytes(const struct job *job, const struct job_snapshot *snapshot,
		      const struct hyplet_config *config);

/* @zeroed_memory begins a cache line, and must outlast the job. */
void recorder_attach(struct job *job, const struct job_snapshot *snapshot,
		     const struct hyplet_config *config, void *zeroed_memory);

#endif
