/* SPDX-License-Identifier: GPL-2.0-only */
/* Make a held core's time equal CLOCK_MONOTONIC_RAW, without asking Linux each time. */
#ifndef DRIVER_RAW_CLOCK_H
#define DRIVER_RAW_CLOCK_H

#include "engine/timebase.h"
#include "uapi/abi.h"

/* The machine-wide clock. It changes only across a suspend, when no task runs. */
extern struct timebase timebase;
extern struct hyplet_clock_costs clock_costs;

void timebase_measure(void);

#endif
