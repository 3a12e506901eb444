/* SPDX-License-Identifier: MIT */
/* Where a task runs. */
#ifndef TASK_RUNTIME_H
#define TASK_RUNTIME_H

enum runtime {
	RUNTIME_OFFLINE, /* in the module: on a held core, or in an interrupt of an online one */
	RUNTIME_THREAD, /* in a real-time thread of offletctl's */
	RUNTIME_SIMULATE, /* in offletctl, in simulated time */
	RUNTIME_PARTITION, /* on a partition's hart; only a partition's file puts a task there */
};

/* The word for each, in task files and in reports */
extern const char *const runtime_names[];

/* Those that a task file may give, likewise indexed. NULL follows the last. */
extern const char *const runtime_choices[];

/* Fails, saying that Linux can't do @action, such as "stop it", to a partition's task. */
int runtime_refuse_for_partition(const char *task, const char *action);

#endif
