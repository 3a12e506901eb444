/* SPDX-License-Identifier: MIT */
#ifndef SIM_PORT_TYPES_H
#define SIM_PORT_TYPES_H

#include "local/local_call.h"

/* A simulated call takes no time, so one engine can serve the tasks of every core. */
#define PORT_MAX_JOBS 256

#endif
