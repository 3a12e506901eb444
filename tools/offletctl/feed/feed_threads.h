/* SPDX-License-Identifier: MIT */
/*
 * `run` feeds each file from a thread of its own. So a slow disk or a silent pipe never keeps it
 * from draining rows, and an output that is blocked never starves a feed.
 */
#ifndef FEED_FEED_THREADS_H
#define FEED_FEED_THREADS_H

#include "own_feeds.h"
#include "runners/runner.h"

/*
 * With @stops_task, the task is stopped once every file has run out. Otherwise another sender may
 * follow as soon as a file is all queued.
 */
int feed_threads_start(struct own_feeds *feeds, const struct runner *runner, bool stops_task);

/* Gives each feeder that has come to a bad row once, and otherwise NULL. */
const struct feeder *feed_threads_next_broken(void);

/* Call it after the task's stop, even if the start failed. */
void feed_threads_join(void);

#endif
