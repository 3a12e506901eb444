/* SPDX-License-Identifier: MIT */
#ifndef OFFLETD_TASK_TRACES_H
#define OFFLETD_TASK_TRACES_H

#include "tasks.h"

/* Gives a trace with at least one cycle, to be freed. A circuit's is that of one of its members. */
int task_find_trace(const struct task *task, enum hyplet_trace_choice choice,
		    struct hyplet_trace **ret);

#endif
