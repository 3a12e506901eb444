/* SPDX-License-Identifier: MIT */
/* What a valid task file may not do as its author expects. Each adds to the source's warnings. */
#ifndef TASK_WARNINGS_H
#define TASK_WARNINGS_H

#include "common/taskfile/taskfile.h"

/* Numbered lines whose bits are not in the order of their numbers */
void warn_of_bit_order(struct taskfile *task);

/* A `bias` that this machine's driver won't apply. The lines must not have been resolved yet. */
void warn_of_ignored_bias(struct taskfile *task);

#endif
