/* SPDX-License-Identifier: MIT */
#ifndef RUNNERS_THREAD_PORT_TYPES_H
#define RUNNERS_THREAD_PORT_TYPES_H

#include "local/local_call.h"

/* A thread has only one job, but with room for only one gcc warns of the engine's loops. */
#define PORT_MAX_JOBS 2

#endif
