/* SPDX-License-Identifier: GPL-2.0-only */
/* Making a task, or all parts of a circuit. Callers hold hyplet_lock. */
#ifndef DRIVER_TASK_CREATE_H
#define DRIVER_TASK_CREATE_H

#include "task.h"

struct task_request {
	const struct hyplet_config *configs; /* which have been checked */
	unsigned int part_count; /* 1 for a lone task */
	unsigned int culprit; /* the part that a refusal is about */
};

/* Admit the parts and claim their lines. Returns the head in HYPLET_STARTING, or an ERR_PTR(). */
struct task *task_create(struct task_request *request, char *why);

#endif
