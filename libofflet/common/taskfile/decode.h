/* SPDX-License-Identifier: MIT */
/* From a file's bytes, in UTF-8 or UTF-16, to text. */
#ifndef TASKFILE_DECODE_H
#define TASKFILE_DECODE_H

#include "common/util/util.h"

/*
 * Gives valid UTF-8 with no byte order mark in @text, for the caller to free. It stops at the first
 * character that is malformed or that YAML forbids, and @decoded says how many of @bytes it used.
 * Returns 0 or -ENOMEM.
 */
int decode_to_utf8(const char *bytes, size_t size, char **text, size_t *decoded);

#endif
