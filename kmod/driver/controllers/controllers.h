/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * When a task's `bus` is taken from Linux, and when it is given back. Each function does nothing
 * for a task that names no controller. Callers hold hyplet_lock, unless a comment says otherwise.
 */
#ifndef CONTROLLERS_CONTROLLERS_H
#define CONTROLLERS_CONTROLLERS_H

#include "driver/task.h"

/* Without the lock */
int controllers_init(void);
void controllers_exit(void);

/*
 * Without the lock: take the controllers that @configs name, before the task is made, since Linux's
 * driver has the lines that it may want as a select. Whether or not this succeeds, follow it with
 * the second, after which they stay only if some task needs them.
 */
int controllers_reserve(const struct hyplet_config *configs, unsigned int parts, u32 *culprit,
			char *why);
void controllers_end_reservation(const struct hyplet_config *configs, unsigned int parts);

/* Point the job of a new task at its controller. @earlier is the run that it replaces, or NULL. */
int controller_claim(struct task *task, const struct task *earlier, char *why);

/* Begin to give back any that no task needs. */
void controllers_review(void);

/* Without the lock: the same for those of an ended task's circuit, and wait a while for it. */
void controllers_await_return(const struct task *task);

/* Whether the task is live, and on the controller @device */
bool controller_is_used_by(const struct task *task, const struct device *device);

/* The driver of @device is being unbound, and its tasks have ended. */
void controllers_note_unbind(const struct device *device);

#endif
