/* SPDX-License-Identifier: MIT */
/* The header of a CSV file: which line it is, what separates its cells, and where each column is.
 */
#ifndef FEED_FEED_HEADER_H
#define FEED_FEED_HEADER_H

#include "feed_cells.h"
#include "feed_columns.h"

struct feed_header {
	bool is_found;
	char separator;
	size_t width; /* how many cells it has */
	size_t named_width; /* the same, less any empty ones at its end */
	size_t cell_of[HYPLET_MAX_VARIABLES]; /* for each of the hyplet's columns */
	uint32_t unwired; /* from feed_columns_unwired_bit(), for each cell */

	/* The lines above it, such as a title. If no header comes, the fullest was meant as one. */
	size_t skipped, fullest_count;
	uint64_t fullest_line;
	struct text fullest_names;
};

/* Give it each line until `is_found`. It starts as all zeros. Then @cells is set up for the rows.
 */
int feed_header_add_line(struct feed_header *header, struct feed_cells *cells,
			 const struct hyplet_columns *columns, const struct feed_lines *lines,
			 struct feed_line line);

/* Says why the lines so far were no header. */
int feed_header_refuse(const struct feed_header *header, const struct hyplet_columns *columns,
		       const struct feed_lines *lines);

#endif
