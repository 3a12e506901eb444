/* SPDX-License-Identifier: MIT */
/* A task file's `feed`, weighed against its hyplet and its file of rows. */
#ifndef TASK_TASK_FEED_KEY_H
#define TASK_TASK_FEED_KEY_H

#include "checked.h"

/* Where the file that @part's `feed` names is. Returns false if it names none. */
bool feed_key_path(const struct taskfile *part, char path[PATH_MAX]);

/* The columns of a part's feed. There are none if it has no hyplet, or that has no feed. */
struct hyplet_columns checked_columns(const struct checked *checked, size_t part);

/* Adds what is wrong to the task file's errors. Only READ_TO_CHECK reads the rows, all of them. */
void feed_key_check(const struct checked *checked, size_t part, enum read_purpose purpose);

#endif
