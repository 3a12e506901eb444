// SPDX-License-Identifier: MIT
/* The names of the runtimes. */
#include "runtime.h"

#include <stddef.h>

const char *const runtime_names[] = {
	[RUNTIME_OFFLINE] = "offline",
	[RUNTIME_THREAD] = "thread",
	[RUNTIME_SIMULATE] = "simulate",
	NULL,
};
