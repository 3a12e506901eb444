/* SPDX-License-Identifier: MIT */
/* The rows of a feed in CSV. */
#ifndef FEED_FEED_CSV_H
#define FEED_FEED_CSV_H

#include "feed_header.h"
#include "feed_number.h"

/* It starts as all zeros, but for `cells`. */
struct feed_csv {
	struct feed_cells *cells;
	struct feed_header header;
	struct decimal_marks marks;
	bool has_looked_ahead;
};

/* Takes the line that @lines has just given. Returns 1 if that has filled @row, 0, or an errno. */
int feed_csv_add_line(struct feed_csv *csv, const struct hyplet_columns *columns,
		      const struct feed_lines *lines, struct feed_line line, uint64_t *row);

/* After the last line: 0 if the file may end there. */
int feed_csv_end(const struct feed_csv *csv, const struct hyplet_columns *columns,
		 const struct feed_lines *lines);

#endif
