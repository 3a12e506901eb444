/* SPDX-License-Identifier: GPL-2.0-only */
/* The calls of protocol/restart_calls.h, as the payload makes them. */
#ifndef PARTITION_RESTART_LINK_H
#define PARTITION_RESTART_LINK_H

#include "include/freestanding.h"

/* Whether firmware has the other two */
bool firmware_can_restart(void);

void firmware_stop_linux(void);

/* Returns false, having done nothing, while any of Linux's harts still runs. */
bool firmware_start_linux(void);

#endif
