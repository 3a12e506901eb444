/* SPDX-License-Identifier: MIT */
/* Making a task. All that can be refused is refused before a core is unplugged. */
#ifndef OFFLETD_CREATE_H
#define OFFLETD_CREATE_H

#include "uapi/abi.h"

/* A task file as a client has read it. The daemon can't see the client's files. */
struct task_source {
	const char *name, *origin; /* as in struct hyplet_config */
	const char *path; /* for messages */
	const char *text;
};

/* Each returns the task's descriptor. Call sync_tasks_and_cores() after it, even if it fails. */
int create_from_file(const struct task_source *source);
int create_embedded(const struct hyplet_config *wanted);

#endif
