/* SPDX-License-Identifier: MIT */
/* A line on a terminal's stderr that rewrites itself, for work that takes long. */
#ifndef OUTPUT_PROGRESS_H
#define OUTPUT_PROGRESS_H

#include "common/util/util.h"

struct progress {
	bool on_terminal, shown;
	uint64_t due_ns;
};

void progress_begin(struct progress *progress);

/* Never true off a terminal, or for work that is over in a moment. */
bool progress_is_due(struct progress *progress);

#define PROGRESS_UNKNOWN (-1.0)

/* @fraction is the share of the work that is done, or PROGRESS_UNKNOWN. */
void progress_show(struct progress *progress, const char *text, double fraction);

/* Take the line away, before anything else is written. */
void progress_clear(struct progress *progress);

#endif
