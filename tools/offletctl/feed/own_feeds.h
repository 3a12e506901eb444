/* SPDX-License-Identifier: MIT */
/* The files that `run` or `simulate` feeds to its own task: those of --feed, and of `feed` keys. */
#ifndef FEED_OWN_FEEDS_H
#define FEED_OWN_FEEDS_H

#include "common/report/report.h"
#include "feeder.h"
#include "options.h"
#include "task/checked.h"

/* The arrays go by the parts of the task file. It starts as all zeros. */
struct own_feeds {
	const struct taskfile *task;
	char *paths[HYPLET_MAX_PARTS]; /* NULL where a part gets no file */
	struct feeder *feeders[HYPLET_MAX_PARTS]; /* NULL there too, and for a loop */
	uint64_t
		last_edges[HYPLET_MAX_PARTS]; /* how many a part had queued when its file ran out */
	size_t feeder_count;
};

/*
 * Loads each loop into @checked, and opens each other file, whose sender is then the caller's to
 * open. @options is NULL for a plant, which has only its keys. Close it even after a failure.
 */
int own_feeds_open(struct own_feeds *feeds, struct checked *checked, const struct options *options);
void own_feeds_close(struct own_feeds *feeds);

/* Adds the files' paths at @list, and returns where the next one goes. */
const char **own_feeds_list_paths(const struct own_feeds *feeds, const char **list);

/*
 * Whether a part has nothing more to do for its file: it has asked for a row after the last, and
 * has made the edges that it queued. An underrun that fails the task doesn't count.
 */
bool own_feeds_has_run_out(struct own_feeds *feeds, size_t part,
			   const struct hyplet_shared *shared);

/* @report is the last of the task or circuit. */
void own_feeds_warn_of_rows_left(const struct own_feeds *feeds, const json_t *report);

/*
 * For when the task has ended, and @err says how. It gives @err, unless a file had a bad row: then
 * it shows @err's failure, and fails with that row.
 */
int own_feeds_conclude(const struct own_feeds *feeds, int err);

#endif
