/* SPDX-License-Identifier: MIT */
/* How `offletctl run` drives its one task, whether that is in the module or on a thread. */
#ifndef RUNNERS_RUNNER_H
#define RUNNERS_RUNNER_H

#include "common/bus/bus.h"
#include "common/loader/loaded.h"
#include "common/taskfile/taskfile.h"
#include "options.h"

struct runner {
	int fd; /* polls readable when there is news; may be -1 */
	int poll_ms; /* how often to ask anyway */
	uint64_t counter_hz;
	struct hyplet_shared *shared;

	int (*news)(struct hyplet_news *news);

	/* It may wait, and another thread may call it beside news(). */
	int (*status)(struct hyplet_status *status);

	/* Safe in a signal handler, so that Ctrl-C works even while output is blocked. */
	void (*stop)(void);

	/* After the task has ended: its last status, and the core back in Linux. */
	int (*finish)(struct hyplet_status *status);

	/*
	 * Whether a clean stop leaves the outputs claimed and safe, for the next run to take over.
	 * Safe in a signal handler. It may be NULL.
	 */
	void (*keep_outputs)(bool keep);
};

/*
 * @hyplet is NULL if the task has none. *@bus must last as long as the task. They return
 * -ECANCELED if a signal or `offletctl stop` comes before the start.
 */
int module_runner_start(struct runner *runner, sd_bus **bus, struct taskfile *task,
			const struct loaded *hyplet, const struct options *options);
int thread_runner_start(struct runner *runner, sd_bus **bus, struct taskfile *task,
			const struct loaded *hyplet, const struct options *options);

#endif
