/* SPDX-License-Identifier: GPL-2.0-only */
/* What /dev/hyplet and a task's descriptor have in common. */
#ifndef FILES_REQUEST_H
#define FILES_REQUEST_H

#include <linux/poll.h>

#include "driver/task.h"

/* Gets a private copy of the argument, read once, which is copied back if the ioctl says so. */
typedef long (*request_handler)(struct file *file, unsigned int command, void *argument);

long request_serve(struct file *file, unsigned int command, unsigned long argument,
		   request_handler handler);

/* Copy a task's status to user space; @task may be NULL to find it by its id. Takes hyplet_lock. */
int request_status(struct task *task, const struct hyplet_query *query);

/* A descriptor polls readable once @news has moved, until a read, which never blocks. */
__poll_t news_poll(struct file *file, poll_table *table, wait_queue_head_t *wait,
		   const atomic_t *news, const int *seen);

/* Copy an array that a request points at, whose @count has been checked. It gives an ERR_PTR(). */
void *request_copy_array(u64 address, size_t count, size_t size);

#endif
