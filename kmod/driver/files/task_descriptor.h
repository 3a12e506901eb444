/* SPDX-License-Identifier: GPL-2.0-only */
/* A task's descriptor: all that its process can do, and to that one task only. */
#ifndef FILES_TASK_DESCRIPTOR_H
#define FILES_TASK_DESCRIPTOR_H

#include "driver/task.h"

/* Each returns a new descriptor, or a negative errno. A watcher's can only read and map. */
int task_open_descriptor(struct task *task);
int task_open_watcher(struct task *task);
int task_open_client(struct task *task); /* see HYPLET_CONNECT */

#endif
