/* SPDX-License-Identifier: MIT */
/* The engine tests every condition in one way: whether a value is in a range of its own type. */
#ifndef TASK_CONDITION_RANGE_H
#define TASK_CONDITION_RANGE_H

#include "common/taskfile/taskfile.h"

/* Sets @link's least, most and is_negated, so that it holds exactly when @written does. */
int condition_range(const struct task_link *written, enum hyplet_type type,
		    struct hyplet_link *link);

#endif
