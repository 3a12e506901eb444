/* SPDX-License-Identifier: GPL-2.0-only */
/* A held core can't call Linux, so Linux looks: a timer notices news, and a worker acts on it. */
#ifndef DRIVER_MONITOR_H
#define DRIVER_MONITOR_H

void monitor_init(void);
void monitor_exit(void);

#endif
