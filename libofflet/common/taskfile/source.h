/* SPDX-License-Identifier: MIT */
/* A task file's text, and the errors and warnings found in it. */
#ifndef TASKFILE_SOURCE_H
#define TASKFILE_SOURCE_H

#include "common/util/util.h"

#define SOURCE_LIMIT (64 << 10)
#define SOURCE_MOST_ERRORS 30
#define NO_BREAK_SPACE "\u00a0"

/* In characters. Lines and columns count from 1, so a line of 0 means "not in the file". */
struct position {
	unsigned int line, column, length;
};

struct source_error {
	struct position at;
	char *message; /* NULL if there was no memory for it */
};

struct source {
	char *path;
	char *text; /* valid UTF-8 with plain newlines, whatever the file used */
	/* A count goes on rising when its list is full. */
	size_t error_count, warning_count;
	struct source_error errors[SOURCE_MOST_ERRORS], warnings[SOURCE_MOST_ERRORS];
};

int source_init(struct source *source, const char *path, const char *bytes, size_t size);
void source_clear(struct source *source);

/* The message is "cause; remedy". The remedy is shown as a hint; see remedy.h. */
printf_like(3, 4) void source_error(struct source *source, struct position at, const char *format,
				    ...);

/* Likewise for something that may surprise, but doesn't keep the task from running. */
printf_like(3, 4) void source_warning(struct source *source, struct position at, const char *format,
				      ...);
void source_show_warnings(const struct source *source, FILE *stream);

/* 0, or -EINVAL with every error in failure(): its place, its line, a caret and its remedy. */
int source_verdict(struct source *source);

#endif
