/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A new run of a task whose earlier run has left a record, and perhaps still holds outputs safe.
 * The new run takes over only once it has started. If it never does, a failure stands as it was.
 * A run is a lone task or a whole circuit, and is named here by its head. Callers hold hyplet_lock.
 */
#ifndef DRIVER_RERUN_H
#define DRIVER_RERUN_H

#include "task.h"

/* Refuse a new run that may not take the place of @earlier. */
int rerun_check(const struct task *earlier, const struct hyplet_config *config, char *why);

/* Hide @earlier behind @head, until one of the next two calls decides which of them stays. */
void rerun_begin(struct task *head, struct task *earlier);
void rerun_commit(struct task *head);
void rerun_undo(struct task *head);

#endif
