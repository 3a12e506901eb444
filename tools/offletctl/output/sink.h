/* SPDX-License-Identifier: MIT */
/* Where output goes. A file is opened early, to fail early, but keeps its contents until there are
 * new ones. */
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
void sink_begin(struct sink *sink);
int sink_flush(struct sink *sink);

/* Takes away a file that was made but never begun. */
void sink_close(struct sink *sink);

/* The index in @names of @format; or without one, of @path's ending in @endings; or else
 * @otherwise. */
int sink_format(const char *format, const char *path, const char *const *names,
		const char *const *endings, int otherwise);

#endif
