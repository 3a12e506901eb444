// SPDX-License-Identifier: MIT
/* Any bytes at all, examined as a task's hyplet. */
#include "common/hypfile/hypfile.h"

#include "fuzz.h"

static void check_complaint(void *context, const struct hypfile_complaint *complaint)
{
	if (!*complaint->message)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct hyplet_config config = { .trigger = HYPLET_ON_PERIOD,
						     .memory_limit = 64 << 20 };
	struct hypfile_request request = {
		.function = "step",
		.config = &config,
		.param_count = 1,
		.params = { { .name = "width_ns", .value = "1" } },
		.only_to_check = true,
		.complain = check_complaint,
		.complaints_wanted = 30,
	};
	struct hypfile *file cleanup(hypfile_close_p) = calloc(1, sizeof(*file));

	if (!file)
		abort();
	file->bytes = malloc(size + 1);
	if (!file->bytes)
		abort();
	file->size = size;
	memcpy(file->bytes, data, size);
	hypfile_examine(file, &request);
	return 0;
}
