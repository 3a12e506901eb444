/* SPDX-License-Identifier: MIT */
/* A task file and its hyplets, read and checked. */
#ifndef TASK_CHECKED_H
#define TASK_CHECKED_H

#include "common/loader/loaded.h"
#include "common/taskfile/taskfile.h"

struct checked {
	const char *stock_directory; /* set it before reading, unless it is this machine's own */

	struct taskfile *task;
	struct hypfile *files[HYPLET_MAX_PARTS]; /* of task->parts; NULL where one has no hyplet */
	struct feed_loop loops[HYPLET_MAX_PARTS]; /* of the parts whose feeds repeat */

	/* A circuit's wires, conditions and recorded values, as the engine takes them */
	size_t link_count;
	struct hyplet_link *links;

	/* Each part's longest time from a deadline to its cycle's end; 0 if none was worked out */
	uint64_t response_ns[HYPLET_MAX_PARTS];
	/* See kmod/engine/admission.h */
	uint64_t patience_ns[HYPLET_MAX_PARTS];
	uint64_t spare_calls[HYPLET_MAX_PARTS];
};

enum read_purpose {
	READ_TO_CHECK, /* a hyplet for arm64 passes on any machine */
	READ_TO_RUN,
	READ_TO_SIMULATE, /* calls take no simulated time, so any circuit fits on its core */
};

/* @word is a file's path or an installed task's name. Even on failure there may be a `task`. */
int checked_read(struct checked *checked, const char *word, enum read_purpose purpose);

/* The same, but @path never stands for an installed task. */
int checked_read_file(struct checked *checked, const char *path, enum read_purpose purpose);
void checked_clear(struct checked *checked);
#define auto_checked cleanup(checked_clear)

#endif
