/* SPDX-License-Identifier: GPL-2.0-only */
/* From the manifest's tasks to jobs that the engine has. */
#ifndef PARTITION_OWN_TASKS_H
#define PARTITION_OWN_TASKS_H

#include "payload.h"

/*
 * Starts all or none. Returns PARTITION_BOOTING, or else the trouble, whose culprit is then in the
 * reports.
 */
enum partition_state own_tasks_start(void);

#endif
