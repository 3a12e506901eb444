/* SPDX-License-Identifier: MIT */
/*
 * Keeps a partition's tasks in the daemon's list. The partition can't call Linux, so the daemon
 * looks at its reports ten times a second. On a machine with none, nothing here ever runs.
 */
#ifndef PARTITION_PARTITION_TASKS_H
#define PARTITION_PARTITION_TASKS_H

#include <systemd/sd-event.h>

#include "partition_view.h"
#include "tasks/tasks.h"

struct partition_listeners {
	void (*on_print)(struct task *task, const char *line);
	void (*on_change)(void); /* of the partition's own state */
};

/* Call this once the module is loaded, and the other runtimes' tasks are listed. */
void partition_start(sd_event *event, const struct partition_listeners *listeners);

/* Looks at once. If the reports aren't mapped, it first tries to map them. */
void partition_refresh(void);

/* The mapping keeps hyplet.ko loaded. Between these two, the module can be replaced. */
void partition_unmap(void);
void partition_map_again(void); /* it leaves failure() as it is */

/* A JSON null on a machine with no partition */
json_t *partition_summary(void);

/* For partition_task_ops.c. The first fails while the reports aren't mapped. */
int partition_get_view(const struct partition_view **ret);
int64_t partition_clock_ahead_ns(void);

#endif
