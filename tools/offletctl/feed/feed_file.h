/* SPDX-License-Identifier: MIT */
/* A file or a pipe of rows for a hyplet's feed: CSV with a header, or JSON Lines. */
#ifndef FEED_FEED_FILE_H
#define FEED_FEED_FILE_H

#include "feed_csv.h"

/* How long to poll at a time. After that a reader looks whether it or its task has been stopped. */
#define FEED_PATIENCE_MS 50

enum feed_format { FEED_UNKNOWN_YET, FEED_CSV, FEED_JSON };

struct feed_file {
	struct hyplet_columns columns;
	struct feed_lines lines; /* poll its `fd` */
	uint64_t row_count; /* so far */

	char *name;
	int own_fd;
	enum feed_format format;
	struct feed_csv csv;
	uint32_t unwired_keys, warned_of; /* as feed_columns_unwired_bit() gives them */
};

/* The @path "-" is standard input. It never waits, not even for a FIFO's writer. */
int feed_file_open(const char *path, const struct hyplet_columns *columns, struct feed_file **ret);
void feed_file_close(struct feed_file *file);
DEFINE_CLEANUP(struct feed_file *, feed_file_close)

/*
 * Fills @row with a word for each column. Returns 1, or 0 after the last row, or -EAGAIN while a
 * pipe has no whole row. Any other errno has a failure() with the place, and is the file's end.
 */
int feed_file_read(struct feed_file *file, uint64_t *row);

/* The same, but it waits for a pipe, and so never gives -EAGAIN. */
int feed_file_await_row(struct feed_file *file, uint64_t *row);

/* The line at which the last row began */
uint64_t feed_file_line(const struct feed_file *file);

#endif
