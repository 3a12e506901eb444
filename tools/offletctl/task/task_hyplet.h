/* SPDX-License-Identifier: MIT */
/* Joins the task-file reader to the hyplet reader, neither of which knows the other. */
#ifndef TASK_TASK_HYPLET_H
#define TASK_TASK_HYPLET_H

#include "checked.h"
#include "common/hypfile/hypfile.h"
#include "common/taskfile/taskfile.h"

/*
 * Opens and checks @task's hyplet. What is wrong with it becomes errors of @task. Returns NULL if
 * the task has no hyplet, or if its file can't be read.
 */
struct hypfile *task_hyplet_open(struct taskfile *task, enum read_purpose purpose,
				 const char *stock_directory);

#endif
