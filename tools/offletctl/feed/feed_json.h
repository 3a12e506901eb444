/* SPDX-License-Identifier: MIT */
/* The rows of a feed in JSON Lines: an object on each line. */
#ifndef FEED_FEED_JSON_H
#define FEED_FEED_JSON_H

#include "feed_columns.h"
#include "feed_lines.h"

/* Whether a file that begins with @line is meant as JSON */
bool feed_json_begins(struct feed_line line);

/* Takes the line that @lines has just given. Returns 1 if that has filled @row, 0, or an errno.
 * It adds to @unwired what feed_columns_unwired_bit() gives for each key. */
int feed_json_add_line(const struct hyplet_columns *columns, const struct feed_lines *lines,
		       struct feed_line line, uint64_t *row, uint32_t *unwired);

#endif
