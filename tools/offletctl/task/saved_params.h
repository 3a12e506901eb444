/* SPDX-License-Identifier: MIT */
/* Puts the values of `offletctl set --save` in place of those of a task's file. */
#ifndef TASK_SAVED_PARAMS_H
#define TASK_SAVED_PARAMS_H

#include "checked.h"

/*
 * Changes the `bits` that @checked's parameters start with, and says so on stderr. Nothing here
 * stops a start: a value that doesn't fit, or a store that can't be used, gets a warning.
 */
void saved_params_apply(struct checked *checked);

#endif
