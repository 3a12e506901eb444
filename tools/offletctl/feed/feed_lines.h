/* SPDX-License-Identifier: MIT */
/* The lines of a feed's file or pipe, read in constant memory and without ever waiting. */
#ifndef FEED_FEED_LINES_H
#define FEED_FEED_LINES_H

#include "common/util/text.h"

#define FEED_LONGEST_LINE (64UL << 10)

struct feed_lines {
	int fd;
	const char *name; /* for messages */
	uint64_t number; /* of the last line that was given out, from 1 */

	char *buffer;
	size_t start, end; /* of the bytes that are still to be given out */
	uint64_t read_count; /* of the calls of read() */
	bool is_file; /* and no pipe or terminal, so reading ahead never waits */
	bool has_ended;
	bool after_return; /* the last line ended in CR, so an LF that follows belongs to it */
	bool is_preview;
};

/* It has no line ending and no terminator, and lasts until the next is asked for. */
struct feed_line {
	const char *text;
	size_t length;
};

/* @fd and @name stay the caller's. */
int feed_lines_init(struct feed_lines *lines, int fd, const char *name);
void feed_lines_clear(struct feed_lines *lines);

/* Returns 1, or 0 after the last line, or -EAGAIN until `fd` polls readable, or another errno. */
int feed_lines_next(struct feed_lines *lines, struct feed_line *line);

/*
 * A reader of the lines that are already in memory, which leaves @lines where it is. Of a file
 * there are at least FEED_LONGEST_LINE bytes, less the last line given out. It needs no clearing.
 */
struct feed_lines feed_lines_preview(const struct feed_lines *lines);

/* Whether @line has no other characters than those of @set */
bool feed_line_has_only(struct feed_line line, const char *set);

/* Puts "FILE:LINE:COLUMN: " before failure(), and gives -EINVAL. */
int feed_refuse_at(const struct feed_lines *lines, uint64_t line, size_t column);

/* The start of a cell or a key, on one line and safe to show */
struct text feed_excerpt(const char *text);

#endif
