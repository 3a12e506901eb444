/* SPDX-License-Identifier: GPL-2.0-only */
/* Which recorders a task keeps, and which of them its trace comes from. Callers hold hyplet_lock.
 */
#ifndef DRIVER_TASK_TRACE_H
#define DRIVER_TASK_TRACE_H

#include "task.h"

/* Just before its job starts, when its hyplet is sealed and its circuit is linked */
int task_begin_recording(struct task *task, char *why);

/* Its run has ended in a failure. */
void task_keep_failed_recorder(struct task *task);

/* @trace is zero, and has HYPLET_TRACE_MOST_BYTES. */
void task_trace(const struct task *task, enum hyplet_trace_choice choice,
		struct hyplet_trace *trace);

#endif
