/* SPDX-License-Identifier: MIT */
/* The status of a task in a module whose ABI the daemon doesn't know. */
#ifndef OFFLETD_PROC_TASKS_H
#define OFFLETD_PROC_TASKS_H

#include "uapi/abi.h"

/* What the file lacks is zero, and the task's description says so. */
int proc_tasks_status(__u32 id, struct hyplet_status *status);

#endif
