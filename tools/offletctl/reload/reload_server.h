/* SPDX-License-Identifier: MIT */
/* A task's process's side of reload_protocol.h. Whoever may stop the task may reload it. */
#ifndef RELOAD_RELOAD_SERVER_H
#define RELOAD_RELOAD_SERVER_H

#include "runners/runner.h"

/* Before the start, so that a request to a task that has just started waits, and isn't refused */
int reload_server_open(const struct checked *checked, const struct loaded *hyplets,
		       const struct runner *runner);

/* After it. A thread of its own serves requests until the process ends, so rows never wait. */
int reload_server_start(void);

#endif
