/* SPDX-License-Identifier: MIT */
/* A trace from a recorder that an engine outside the module writes, and that can't be trusted. */
#ifndef OFFLETD_RECORDER_COPY_H
#define OFFLETD_RECORDER_COPY_H

#include "common/report/traces.h"

struct recorder_source {
	/* Copies the recorder's @size bytes from @offset on, and returns whether it could. */
	bool (*read)(const void *context, void *to, size_t size, size_t offset);
	const void *context;
	size_t bytes; /* of the whole recorder; the caller has bounded this */
};

/*
 * Reads the cycles around the worst one, or with @wants_last the latest. It returns -EIO if the
 * recorder makes no sense, and -EBUSY if the engine outruns every copy. For those two the caller
 * words the failure.
 */
int recorder_copy_trace(const struct recorder_source *source, bool wants_last,
			struct hyplet_trace *trace);

#endif
