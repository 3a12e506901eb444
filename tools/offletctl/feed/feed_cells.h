/* SPDX-License-Identifier: MIT */
/* One row of CSV, which libcsv splits into cells. Between quotes it may go on for several lines. */
#ifndef FEED_FEED_CELLS_H
#define FEED_FEED_CELLS_H

#include <csv.h>

#include "feed_lines.h"

struct feed_cells {
	struct csv_parser parser;
	bool is_open; /* a quote has carried the row past the end of a line */
	uint64_t line; /* where the row begins */
	size_t row_length;

	/* The cells, with their quotes and outer spaces gone. A row has no more cells than bytes.
	 */
	size_t count, used;
	char *at[FEED_LONGEST_LINE + 1];
	char text[FEED_LONGEST_LINE + 1];
};

/* NULL if there is no memory */
struct feed_cells *feed_cells_new(void);
void feed_cells_free(struct feed_cells *cells);
DEFINE_CLEANUP(struct feed_cells *, feed_cells_free)

/* Forgets any row that is half read. */
void feed_cells_restart(struct feed_cells *cells, char separator);

/*
 * Takes the line that @lines has just given. Returns 1 if that ends a row with something in it, 0
 * if it doesn't, or a negative errno, after which the cells before the fault are there.
 */
int feed_cells_add_line(struct feed_cells *cells, const struct feed_lines *lines,
			struct feed_line line);

/* At the end of the file: 0, unless a quote is still open. */
int feed_cells_end(const struct feed_cells *cells, const struct feed_lines *lines);

#endif
