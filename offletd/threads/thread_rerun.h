/* SPDX-License-Identifier: MIT */
/*
 * Whether a new run may follow the earlier task of its name, when either is a thread task. Between
 * two of its own tasks the module decides. Nothing here changes anything.
 */
#ifndef OFFLETD_THREAD_RERUN_H
#define OFFLETD_THREAD_RERUN_H

#include "tasks/tasks.h"

/* A task too old to have an origin is taken for the same task. */
bool rerun_is_same_task(const struct hyplet_config *earlier, const struct hyplet_config *next);

int rerun_check_to_thread(const struct hyplet_config *next);

/* The lines of @next have been resolved. */
int rerun_check_to_module(const struct hyplet_config *next);

#endif
