/* SPDX-License-Identifier: MIT */
/* Carries the rows of one file into one task's queue. */
#ifndef FEED_FEEDER_H
#define FEED_FEEDER_H

#include "common/feed/sender.h"
#include "feed_file.h"

#define FEEDER_BATCH_WORDS 1024

struct feeder {
	struct feed_file *file;
	struct feed_sender sender; /* the caller opens it */
	uint64_t queued; /* rows, in all */
	bool is_over; /* it has finished the feed, or broken it off */
	const char *bad_row; /* why the file can't be read further, or NULL */
	char complaint[PATH_MAX + 2048]; /* where that text is kept */

	/* Rows that have been read, of which the queue has the first `batch_queued` */
	size_t batch_rows, batch_queued;
	uint64_t batch[FEEDER_BATCH_WORDS];
	bool has_read_all;
};

/* A file that isn't a pipe is refused here if even its first row can't be read. */
int feeder_open(const char *path, const struct hyplet_columns *columns, struct feeder **ret);
void feeder_close(struct feeder *feeder);
DEFINE_CLEANUP(struct feeder *, feeder_close)

/* Does the same for a pipe, before the first step, and waits as long as that takes. */
int feeder_await_first_row(struct feeder *feeder);

/*
 * Queues some rows, or waits a little for the file or for room. Call it until `is_over`. After the
 * last row it finishes the feed. After the last good row it closes the sender, so that an underrun
 * follows, and returns -EINVAL. -ESRCH means that the task has ended.
 */
int feeder_step(struct feeder *feeder);

/* How many of its rows the hyplet has taken. The sender must be open. */
uint64_t feeder_taken(const struct feeder *feeder);

#endif
