/* SPDX-License-Identifier: MIT */
/* From a file's bytes, in UTF-8 or UTF-16, to text. */
#ifndef TASKFILE_DECODE_H
#define TASKFILE_DECODE_H

#include "common/util/util.h"

struct decoded {
	char *text; /* UTF-8 with a terminator, for the caller to free */
	size_t length; /* the text may hold other NULs */
	const char *malformed; /* the byte of the input at which decoding stopped, or NULL */
};

int decode_to_utf8(const char *bytes, size_t size, struct decoded *result);

#endif
