/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells a partition that Linux lives, and how it ends. From that the partition may restart it. */
#ifndef PARTITION_HEARTBEAT_H
#define PARTITION_HEARTBEAT_H

#include "uapi/partition_page.h"

int heartbeat_start(struct partition_page *page, bool restarts_linux);

/* Whether Linux is falling silent to a partition that would restart it. For any context. */
bool heartbeat_is_overdue(void);

/* The partition then no longer watches Linux. */
void heartbeat_stop(void);

#endif
