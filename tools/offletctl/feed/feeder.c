// SPDX-License-Identifier: MIT
#include "feeder.h"

#include <poll.h>

#include "feed_unwired.h"
#include "uapi/feed_queue.h"

/* Reads as many rows as have come and fit. A bad row only ends the batch, which is still sent. */
static void read_batch(struct feeder *feeder)
{
	size_t width = feeder->file->columns.count;
	int result = 1;

	feeder->batch_rows = feeder->batch_queued = 0;
	while (result == 1 && (feeder->batch_rows + 1) * width <= FEEDER_BATCH_WORDS) {
		result = feed_file_read(feeder->file, &feeder->batch[feeder->batch_rows * width]);
		feeder->batch_rows += result == 1;
	}
	warn_of_unwired_columns(feeder->file);
	if (result == 1 || result == -EAGAIN)
		return;
	if (result) {
		COPY_TEXT(feeder->complaint, failure());
		feeder->bad_row = feeder->complaint;
	}
	feeder->has_read_all = true;
}

int feeder_await_first_row(struct feeder *feeder)
{
	int result;

	if (feeder->file->row_count)
		return 0;
	result = feed_file_await_row(feeder->file, feeder->batch);
	if (result < 0)
		return result;
	feeder->batch_rows = 1;
	return 0;
}

int feeder_open(const char *path, const struct hyplet_columns *columns, struct feeder **ret)
{
	struct feeder *feeder cleanup(feeder_close_p) = calloc(1, sizeof(*feeder));
	int err;

	if (!feeder)
		return fail_memory();
	err = feed_file_open(path, columns, &feeder->file);
	if (!err && feeder->file->lines.is_file)
		err = feeder_await_first_row(feeder);
	if (err)
		return err;
	*ret = take(feeder);
	return 0;
}

void feeder_close(struct feeder *feeder)
{
	if (!feeder)
		return;
	feed_sender_close(&feeder->sender);
	feed_file_close(feeder->file);
	free(feeder);
}

static void await_readable(int fd)
{
	poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, FEED_PATIENCE_MS);
}

static int end_feed(struct feeder *feeder)
{
	feeder->is_over = true;
	if (!feeder->bad_row)
		return feed_sender_finish(&feeder->sender);
	/* The rows before a bad one are delivered, even if they never filled the queue. */
	if (feeder->queued)
		feed_sender_begin(&feeder->sender);
	feed_sender_close(&feeder->sender);
	return fail(-EINVAL, "%s", feeder->bad_row);
}

/*
 * The feed ends in a step of its own. So when Ctrl-C has killed the program that fills a pipe, the
 * caller sees its own signal before the pipe's end can pass for the feed's.
 */
int feeder_step(struct feeder *feeder)
{
	size_t width = feeder->file->columns.count;
	ssize_t put;

	if (feeder->batch_queued == feeder->batch_rows) {
		if (feeder->has_read_all)
			return end_feed(feeder);
		read_batch(feeder);
	}
	/* Even with no rows, this tells whether the task still runs. */
	put = feed_sender_put(&feeder->sender, &feeder->batch[feeder->batch_queued * width],
			      feeder->batch_rows - feeder->batch_queued);
	if (put < 0)
		return (int)put;
	feeder->batch_queued += put;
	feeder->queued += put;
	if (!put && feeder->batch_rows)
		await_readable(feeder->sender.fd);
	else if (!put && !feeder->has_read_all)
		await_readable(feeder->file->lines.fd);
	return 0;
}

uint64_t feeder_taken(const struct feeder *feeder)
{
	uint64_t waiting = feed_queue_length(feeder->sender.queue);

	/* An earlier sender's rows may still be ahead of these. */
	return waiting < feeder->queued ? feeder->queued - waiting : 0;
}
