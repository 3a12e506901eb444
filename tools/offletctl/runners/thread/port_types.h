/* SPDX-License-Identifier: MIT */
#ifndef RUNNERS_THREAD_PORT_TYPES_H
#define RUNNERS_THREAD_PORT_TYPES_H

#include "local/local_call.h"
#include "uapi/abi.h"

#define PORT_MAX_JOBS HYPLET_MAX_PARTS

#endif
