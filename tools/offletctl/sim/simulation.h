/* SPDX-License-Identifier: MIT */
/* A task or a circuit in the simulator, with a capture or a plant for its inputs. */
#ifndef SIM_SIMULATION_H
#define SIM_SIMULATION_H

#include "options.h"
#include "task/checked.h"

/* Run the task to its end, and show its report. */
int simulate_checked(struct checked *checked, const struct options *options);

#endif
