/* SPDX-License-Identifier: MIT */
/* Making a task. All that can be refused is refused before a core is unplugged. */
#ifndef OFFLETD_CREATE_H
#define OFFLETD_CREATE_H

#include "uapi/hyplet.h"

/* Each returns the task's descriptor. Follow it with settle(), whatever the result. */
int create_from_file(const char *path, const char *text);
int create_embedded(const struct hyplet_config *wanted);

#endif
