/* SPDX-License-Identifier: MIT */
/* A task or a circuit as a client sees it: its parts, and their values and parameters. */
#ifndef OFFLETD_DESCRIBE_H
#define OFFLETD_DESCRIBE_H

#include "tasks.h"

/* *@ret lasts until the next call of either function. */
int task_describe(const struct task *task, const struct run_description **ret);

/*
 * The same, if the run @started_ns or ANY_RUN is under way. Returns -EBUSY while a run is starting,
 * and otherwise -ESRCH.
 */
int task_describe_run(const struct task *task, uint64_t started_ns,
		      const struct run_description **ret);

#endif
