/* SPDX-License-Identifier: MIT */
/* The number in a cell of CSV, whose decimal mark may be a point or a comma. */
#ifndef FEED_FEED_NUMBER_H
#define FEED_FEED_NUMBER_H

#include "common/util/util.h"

/* What is known of a file's way of writing numbers */
struct decimal_marks {
	/* A number has had this mark where it can't separate thousands, as in 0,125 or 1.5. */
	bool has_point, has_comma;
	/* Spreadsheets use them where the comma is the decimal mark, and 1.000 is a thousand. */
	bool has_semicolons;
};

/* Whether @text is like 1,000 or 12.500, which only the file's other numbers can explain */
bool feed_number_is_ambiguous(const char *text);

/* Adds to @marks what @text shows, if it is a number. */
void feed_number_learn(struct decimal_marks *marks, const char *text);

/* Reads @text as a long or a double, and learns from it. A failure() names @column. */
int feed_number_read(struct decimal_marks *marks, const char *text, const char *column,
		     bool is_double, uint64_t *bits);

#endif
