/* SPDX-License-Identifier: MIT */
/*
 * After an upgrade the old hyplet.ko stays loaded, and programs keep the old libofflet mapped. A
 * task's process talks to the module directly, so the two must have the same HYPLET_ABI.
 */
#ifndef OFFLETD_UPGRADE_H
#define OFFLETD_UPGRADE_H

#include <stddef.h>

#include "uapi/abi.h"

/*
 * Before a task is made for a process that speaks @abi: replace an outdated module if nothing uses
 * it, and fail if the one that is then loaded doesn't suit the process.
 */
int upgrade_prepare(__u32 abi);

/* An offletctl of another ABI would misread the task's descriptor. */
int upgrade_check_offletctl(__u32 abi);

/* Read the config that a libofflet which speaks @abi has sent. */
int upgrade_read_config(__u32 abi, const void *bytes, size_t size, struct hyplet_config *config);

#endif
