// SPDX-License-Identifier: MIT
/* The names of the runtimes, and the refusal that the daemon and offletctl share. */
#include "runtime.h"

#include "common/util/util.h"

const char *const runtime_names[] = {
	[RUNTIME_OFFLINE] = "offline",
	[RUNTIME_THREAD] = "thread",
	[RUNTIME_SIMULATE] = "simulate",
	[RUNTIME_PARTITION] = "partition",
};

const char *const runtime_choices[] = {
	[RUNTIME_OFFLINE] = "offline",
	[RUNTIME_THREAD] = "thread",
	[RUNTIME_SIMULATE] = "simulate",
	NULL,
};

int runtime_refuse_for_partition(const char *task, const char *action)
{
	return fail(
		-EOPNOTSUPP,
		"task %s belongs to the partition, so Linux can't %s; change the partition's files, run `offletctl partition` again, and reset the board",
		task, action);
}
