/* SPDX-License-Identifier: MIT */
/*
 * How `offletctl run` drives its task or circuit, whether that is in the module or on threads. The
 * parts are numbered as in struct taskfile, so a lone task is part 0 of 1.
 */
#ifndef RUNNERS_RUNNER_H
#define RUNNERS_RUNNER_H

#include "common/bus/bus.h"
#include "common/feed/sender.h"
#include "common/loader/loaded.h"
#include "options.h"
#include "task/checked.h"

struct runner {
	size_t part_count;
	struct hyplet_shared *shared[HYPLET_MAX_PARTS]; /* each part's rings */
	int fds[HYPLET_MAX_PARTS]; /* each polls readable when its part has news; may be -1 */
	int poll_ms; /* how often to ask anyway */
	uint64_t counter_hz;

	/* These three are for the parts whose hyplets are encrypted; see owned_rings.h. */
	bool is_read_only[HYPLET_MAX_PARTS];
	struct hyplet_tails tails[HYPLET_MAX_PARTS];
	void (*set_tails)(size_t part, const struct hyplet_tails *tails);

	/* The run is over when part 0 no longer runs. */
	int (*news)(size_t part, struct hyplet_news *news);

	/* It may wait, and another thread may call it beside news(). It also works after finish().
	 */
	int (*status)(size_t part, struct hyplet_status *status);

	/* Makes this process the sender of a part's feed. Any thread may call it. */
	int (*open_feed)(size_t part, struct feed_sender *sender);

	/*
	 * Puts each of the @count @hyplets in the place that its replacement names, all or none. A
	 * refusal is about the one at the index *@culprit. -ESRCH means that the task has ended.
	 */
	int (*swap)(struct hyplet_replacement *replacements, const struct loaded *hyplets,
		    size_t count, size_t *culprit);

	/* Stops every part. Safe in a signal handler, so Ctrl-C works even while output is blocked.
	 */
	void (*stop)(void);

	/* Returns once every part has ended, and the cores are back in Linux. */
	void (*finish)(void);

	/*
	 * Whether a clean stop leaves the outputs claimed and safe, for the next run to take over.
	 * Safe in a signal handler. It may be NULL.
	 */
	void (*keep_outputs)(bool keep);
};

/*
 * @hyplets has an entry for each part, which is loaded if the part has a file in @checked. *@bus
 * must last as long as the task. They return -ECANCELED if a signal or `offletctl stop` comes
 * before the start.
 */
int module_runner_start(struct runner *runner, sd_bus **bus, const struct checked *checked,
			const struct loaded *hyplets, const struct options *options);
int thread_runner_start(struct runner *runner, sd_bus **bus, const struct checked *checked,
			const struct loaded *hyplets, const struct options *options);

#endif
