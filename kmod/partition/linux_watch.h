/* SPDX-License-Identifier: GPL-2.0-only */
/* Restarting Linux after a reboot, a panic or a lost heartbeat. No task depends on any of this. */
#ifndef PARTITION_LINUX_WATCH_H
#define PARTITION_LINUX_WATCH_H

#include "payload.h"

/* In each round of chores. Returns whether it has used this one, for a call of firmware. */
bool linux_watch_step(u64 now);

#endif
