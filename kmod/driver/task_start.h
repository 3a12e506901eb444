/* SPDX-License-Identifier: GPL-2.0-only */
/* Starting a task, or a whole circuit. Callers hold hyplet_lock. */
#ifndef DRIVER_TASK_START_H
#define DRIVER_TASK_START_H

#include "task.h"

/* Make the task end when the calling process does. -EPERM if it is bound to another. */
int task_bind_to_caller(struct task *task);

/* @links is the kernel's copy of start->links. A circuit that can't start may have ended. */
int task_start(struct task *head, struct hyplet_start *start, const struct hyplet_link *links);

#endif
