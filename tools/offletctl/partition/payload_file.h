/* SPDX-License-Identifier: MIT */
/* offlet's own payload: the engine's file, and after it the tasks with their hyplets. */
#ifndef PARTITION_PAYLOAD_FILE_H
#define PARTITION_PAYLOAD_FILE_H

#include "partition/protocol/manifest.h"
#include "task/checked.h"

/* It lies beside riscv64's stock hyplets. */
#define PAYLOAD_ENGINE_NAME "partition-engine.bin"

struct payload_request {
	const char *engine_path;
	struct manifest_settings settings;

	/*
	 * They are valid, have riscv64's plain hyplets, and have HYPLET_CORE_TASKS parts at most.
	 * Each pin has its offset and its cost, and as its `chip` the name of one in `settings`.
	 */
	struct checked *const *files;
	size_t file_count;
};

struct payload {
	char *bytes; /* to be freed */
	size_t size;
	uint64_t memory_needed; /* the caller compares these two with its regions */
	uint64_t reports_needed;
};

/* A hyplet that can't be linked is an error in its file's source, and gives -EINVAL. */
int payload_make(const struct payload_request *request, struct payload *payload);

#endif
