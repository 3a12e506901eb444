/* SPDX-License-Identifier: MIT */
/*
 * Where output goes. A file is opened early, so that a bad path fails before the task runs, but it
 * keeps its contents until there are new ones.
 */
#ifndef OUTPUT_SINK_H
#define OUTPUT_SINK_H

#include "common/util/util.h"

struct sink {
	FILE *stream;
	const char *path; /* NULL for stdout */
	bool created, begun;
};

/* Fails if @path is any of @inputs, which ends in NULL. */
int sink_check(const char *path, const char *const *inputs);

/* @path may be NULL or "-". It must pass sink_check(). */
int sink_open(struct sink *sink, const char *path, const char *const *inputs);

/* Empties the file, the first time that it is called. */
void sink_begin(struct sink *sink);
int sink_flush(struct sink *sink);

/* A file that sink_open() made is removed again if sink_begin() was never called. */
void sink_close(struct sink *sink);

struct format_name {
	const char *name; /* as --format takes it; NULL ends a list */
	const char *ending; /* of a file that implies this format, or NULL */
};

/*
 * Returns the index in @formats of the one named @format. If @format is NULL, it is the one that
 * @path's ending implies, or else @otherwise.
 */
int sink_format(const char *format, const char *path, const struct format_name *formats,
		int otherwise);

/* Whether two paths lead to one regular file */
bool is_same_file(const char *a, const char *b);

#endif
