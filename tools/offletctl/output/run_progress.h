/* SPDX-License-Identifier: MIT */
/*
 * A running task's figures, for systemd and for a terminal. A thread of their own reads them, since
 * a status may have to wait for the module, and the thread that drains the rows must not.
 */
#ifndef OUTPUT_RUN_PROGRESS_H
#define OUTPUT_RUN_PROGRESS_H

#include <pthread.h>
#include <semaphore.h>

#include "progress.h"
#include "runners/runner.h"

struct run_progress {
	const struct runner *runner;
	uint64_t duration_ns;
	pthread_t thread;
	sem_t wake;
	bool has_thread;
	struct progress terminal;

	pthread_mutex_t lock; /* protects the members below */
	bool announces_ready, should_end, is_fresh;
	struct text line;
};

int run_progress_begin(struct run_progress *progress, const struct runner *runner,
		       uint64_t duration_ns);

/* Tell systemd that the task is ready, along with its first figures. */
void run_progress_announce_ready(struct run_progress *progress);

/* On a terminal, draw the line if there is a new one, or wipe it before writing something else. */
void run_progress_show(struct run_progress *progress);
void run_progress_wipe(struct run_progress *progress);

void run_progress_end(struct run_progress *progress);

#endif
