/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RIG_EDGE_LOG_H
#define RIG_EDGE_LOG_H

#include <linux/types.h>

extern bool edge_log_is_on;

/* A held core may call this. Only one core at a time may be driving the rig's lines. */
void edge_log_add(const char *line, bool level, u64 ns);
void edge_log_init(void);

#endif
