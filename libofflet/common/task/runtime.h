/* SPDX-License-Identifier: MIT */
/* Where a task runs. */
#ifndef TASK_RUNTIME_H
#define TASK_RUNTIME_H

enum runtime {
	RUNTIME_OFFLINE, /* in the module: on a held core, or in an interrupt of an online one */
	RUNTIME_THREAD, /* in a real-time thread of offletctl's */
	RUNTIME_SIMULATE, /* in offletctl, in simulated time */
};

/* The word for each, in task files and in reports. NULL follows the last. */
extern const char *const runtime_names[];

#endif
