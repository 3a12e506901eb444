// SPDX-License-Identifier: MIT
#include "common/taskfile/taskfile.h"

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct taskfile *task cleanup(taskfile_free_p) = NULL;

	/* Whatever is accepted has a trigger and a budget that the engine can use. */
	if (!taskfile_parse("fuzz.yaml", (const char *)data, size, &task) &&
	    !source_verdict(task->source) &&
	    (!task->config.budget_ns ||
	     (task->config.trigger == HYPLET_ON_PERIOD && !task->config.period_ns)))
		abort();
	return 0;
}
