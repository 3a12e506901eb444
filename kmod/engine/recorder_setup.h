/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Giving a job its recorder, and reading a trace from it. None of this is real-time. */
#ifndef ENGINE_RECORDER_SETUP_H
#define ENGINE_RECORDER_SETUP_H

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

/* Whether recorder_read() would stay within the @bytes of a copy that anyone may have written */
bool recorder_is_sound(const struct recorder *recorder, size_t bytes);

/*
 * Fill @trace, which has room for HYPLET_TRACE_MOST_CYCLES: with the last cycles if the task
 * @has_failed, and otherwise with those around the worst. An engine may be recording meanwhile.
 * This reads only the recorder's own memory, which may be a copy, or mapped at another address.
 */
void recorder_read(const struct recorder *recorder, bool has_failed, struct hyplet_trace *trace);

#endif
