/* SPDX-License-Identifier: MIT */
/* A feed that repeats, whose rows are all read before its task starts. */
#ifndef FEED_FEED_LOOP_H
#define FEED_FEED_LOOP_H

#include "common/loader/loaded.h"

/* Reads all of @path, and waits for a pipe to end. The caller frees the loop's `words`. */
int feed_loop_load(const char *path, const struct hyplet_columns *columns, struct feed_loop *ret);

/* A running task's digest is its hyplet's XOR this, so that `reload` notices other rows. */
uint64_t feed_loop_digest(const struct feed_loop *loop, const struct hyplet_columns *columns);

#endif
