/* SPDX-License-Identifier: GPL-2.0-only */
/* Changes to a running task. They wait for its core, so callers must not hold hyplet_lock. */
#ifndef DRIVER_TASK_ORDERS_H
#define DRIVER_TASK_ORDERS_H

#include "task.h"

int task_set(struct task *task, const struct hyplet_set *set);
int task_set_circuit(struct task *task, const struct hyplet_set_circuit *set);
int task_clear_stats(struct task *task);

#endif
