/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The running tasks, on a list of their own with a spinlock. Whatever must reach a task's pins
 * without waiting for hyplet_lock finds the task here: the monitor's tick, a stop and a panic.
 */
#ifndef DRIVER_RUNNING_H
#define DRIVER_RUNNING_H

#include "task.h"

/* With hyplet_lock held. A task's shared memory exists for as long as it is on the list. */
void running_add(struct task *task);
void running_remove(struct task *task);

/* Returns the running task of that name, for the caller to put; or NULL. */
struct task *running_get(const char *name);

/* With interrupts masked: call @visit for every task, and return whether any call returned true. */
bool running_visit_all(bool (*visit)(struct task *task));

/* Only in a panic, when no other CPU of Linux's runs */
void running_make_all_safe(void);

#endif
