/* SPDX-License-Identifier: MIT */
/* One task in the simulator, with a capture for its inputs and files for its outputs. */
#ifndef SIM_SIMULATION_H
#define SIM_SIMULATION_H

#include "options.h"
#include "task/checked.h"

/* Run the task to its end, and show its report. */
int simulate_checked(const struct checked *checked, const struct options *options);

#endif
