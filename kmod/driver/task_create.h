/* SPDX-License-Identifier: GPL-2.0-only */
/* Making a task, and starting it. Callers hold hyplet_lock. */
#ifndef DRIVER_TASK_CREATE_H
#define DRIVER_TASK_CREATE_H

#include "task.h"

/* Admit the task and claim its lines. Returns it in HYPLET_STARTING, or an ERR_PTR(). */
struct task *task_create(const struct hyplet_config *config, char *why);

/* Make the task end when the calling process does. -EPERM if it is bound to another. */
int task_bind_to_caller(struct task *task);

int task_start(struct task *task, struct hyplet_start *start);

#endif
