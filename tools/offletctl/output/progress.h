/* SPDX-License-Identifier: MIT */
/*
 * A running task's figures, for systemd and for a terminal. A thread of their own reads them, since
 * a status may have to wait for the module, and the thread that drains the rows must not.
 */
#ifndef OUTPUT_PROGRESS_H
#define OUTPUT_PROGRESS_H

#include <pthread.h>
#include <semaphore.h>

#include "runtimes/runner.h"

struct progress {
	const struct runner *runner;
	uint64_t duration_ns;
	pthread_t thread;
	sem_t wake;
	bool has_thread;
	bool is_shown;

	pthread_mutex_t lock; /* for the rest */
	bool announces_ready, should_end, is_fresh;
	struct text line;
};

int progress_begin(struct progress *progress, const struct runner *runner, uint64_t duration_ns);

/* Tell systemd that the task is ready, along with its first figures. */
void progress_announce_ready(struct progress *progress);

/* On a terminal: draw the line if there is a new one; or wipe it, to write something else. */
void progress_show(struct progress *progress);
void progress_wipe(struct progress *progress);

void progress_end(struct progress *progress);

#endif
