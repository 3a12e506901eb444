// SPDX-License-Identifier: MIT
/* Any bytes at all, examined as a task's hyplet. */
#include "common/hypfile/hypfile.h"
#include "common/util/params.h"

#include "fuzz.h"

#define MOST_COMPLAINTS 30

static void check_complaint(void *context, const struct hypfile_complaint *complaint)
{
	if (!*complaint->message)
		abort();
}

/* A hyplet that drew no complaint has a budget that can be kept, and starts inside its ranges. */
static void check_limits(const struct hypfile *file)
{
	struct hyplet_variables params;

	if (file->budget_ns > HYPLET_MAX_BUDGET_NS)
		abort();
	hypfile_list(file, HYP_KIND_PARAM, &params);
	for (size_t i = 0; i < params.count; i++)
		if (params_check_range(&params.at[i], params.at[i].bits))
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
		.params = { { .name = "limit", .value = "1" } },
		.only_to_check = true,
		.complain = check_complaint,
		.complaints_wanted = MOST_COMPLAINTS,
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
	if (request.complaints_wanted == MOST_COMPLAINTS)
		check_limits(file);
	return 0;
}
