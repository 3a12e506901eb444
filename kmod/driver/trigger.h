/* SPDX-License-Identifier: GPL-2.0-only */
/* What the driver asks of a trigger. Each kind has its file in triggers/. */
#ifndef DRIVER_TRIGGER_H
#define DRIVER_TRIGGER_H

#include "include/offlet.h"

struct task;

/**
 * struct trigger - What makes a task run.
 * @offlet: The offlet that it brings, or NULL to use the one that the task names.
 * @claim: Take what it needs, so that a refusal comes before anything else is done. Optional.
 * @start: Begin to run the job.
 * @stop: After task_halt(): return once the job can't run again, or fail if that can't be known.
 * @release: Undo @claim, even if that failed. Optional.
 */
struct trigger {
	const struct offlet_ops *offlet;
	int (*claim)(struct task *task, char *why);
	int (*start)(struct task *task, char *why);
	int (*stop)(struct task *task);
	void (*release)(struct task *task);
};

#endif
