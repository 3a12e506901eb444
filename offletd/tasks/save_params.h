/* SPDX-License-Identifier: MIT */
/* Writes the stores of param_store.h. The daemon does one thing at a time, so savers can't clash.
 */
#ifndef OFFLETD_SAVE_PARAMS_H
#define OFFLETD_SAVE_PARAMS_H

#include "common/client/staged_set.h"
#include "tasks.h"

/* task_set(), and adds the values to the store. A failure says whether the task has changed. */
int task_set_and_save(struct task *task, const struct staged_set *staged);

/*
 * Drops the values @keys, a list that ends in NULL, or all if there are none. @word may mean a
 * task, a circuit or a member, none of which need exist any longer. A running task doesn't change.
 */
int saved_params_drop(const char *word, char *const *keys);

#endif
