/* SPDX-License-Identifier: MIT */
/* Making a task. All that can be refused is refused before a core is unplugged. */
#ifndef OFFLETD_CREATE_H
#define OFFLETD_CREATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "uapi/abi.h"

/* What only a hyplet's file can tell. The daemon never reads one, so the client does. */
struct hyplet_facts {
	uint64_t budget_ns; /* for a task file that gives none; 0 for half the period */
	uint32_t flags; /* of HYPLET_TASK_HYPLET_FLAGS */
};

/* A task file as a client has read it. The daemon can't see the client's files. */
struct task_source {
	const char *name, *origin; /* as in struct hyplet_config */
	const char *path; /* for messages */
	const char *text;
	size_t fact_count; /* the number of parts, or 0 if the client doesn't tell */
	struct hyplet_facts facts[HYPLET_MAX_PARTS];
};

/*
 * Each returns the descriptor of the task, or of a circuit's head. Call sync_tasks_and_cores()
 * after it, even if it fails. @program is the pid of the program that embeds the task.
 */
int create_from_file(const struct task_source *source);
int create_embedded(const struct hyplet_config *wanted, uint32_t program);

#endif
