// SPDX-License-Identifier: MIT
#include "share_budgets.h"

#include "engine/setup.h"

static bool takes_a_share(const struct checked *checked, size_t part)
{
	const struct taskfile *member = checked->task->parts[part];
	const struct hypfile *file = checked->files[part];

	return file && !file->budget_ns && !member->has_own_budget &&
	       member->config.trigger == HYPLET_ON_PERIOD;
}

/* Admission counts two calls a period for a hyplet that may ask for an extra one. */
static unsigned int calls_sharing(const struct checked *checked, int cpu)
{
	unsigned int calls = 0;

	for (size_t part = 1; part < checked->task->part_count; part++)
		if (takes_a_share(checked, part) && checked->task->parts[part]->config.cpu == cpu)
			calls += checked->files[part]->task_flags & HYPLET_TASK_NEVER_ASKS ? 1 : 2;
	return calls;
}

void share_budgets(struct checked *checked)
{
	for (size_t part = 1; part < checked->task->part_count; part++) {
		struct taskfile *member = checked->task->parts[part];
		uint64_t half_ns = job_period_ns(&member->config) / 2;
		unsigned int calls;

		if (!takes_a_share(checked, part))
			continue;
		calls = calls_sharing(checked, member->config.cpu);
		if (calls)
			taskfile_apply_hyplet(member, half_ns / calls,
					      checked->files[part]->task_flags);
	}
}
