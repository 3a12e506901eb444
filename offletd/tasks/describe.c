// SPDX-License-Identifier: MIT
#include "describe.h"

#include "common/client/row_reader.h"

static struct run_description run;
static enum hyplet_state heads_state;

/* A thread task's status comes from another process, so trust nothing in it. */
static void copy_variables(struct hyplet_variables *to, const struct hyplet_variables *from)
{
	*to = *from;
	if (to->count > HYPLET_MAX_VARIABLES)
		to->count = HYPLET_MAX_VARIABLES;
	for (size_t i = 0; i < HYPLET_MAX_VARIABLES; i++)
		to->at[i].name[HYPLET_NAME_SIZE - 1] = '\0';
}

static int describe_part(const struct task *task, size_t part)
{
	static struct hyplet_status status;
	struct hyplet_config *config = &status.config;
	int err = task_status(task, &status);

	if (err)
		return err;
	COPY_TEXT(run.parts[part].name, task->name);
	copy_variables(&run.parts[part].view.values, &status.values);
	copy_variables(&run.parts[part].view.params, &status.params);
	if (part == 0) {
		heads_state = status.state;
		run.started_ns = status.started_ns;
		run.longest_call_ns = task->thread ? task->thread->longest_call_ns : 0;
		COPY_TEXT(run.file, config->origin);
	}
	if (part == run.part) {
		config->offlet[sizeof(config->offlet) - 1] = '\0';
		run.has_rows = !HYPLET_IS_IDLE_HEAD(config);
		run.rows_are_levels =
			rows_are_levels(config->offlet, config->flags & HYPLET_TASK_HAS_HYPLET);
	}
	return 0;
}

int task_describe(const struct task *task, const struct run_description **ret)
{
	struct task *parts[HYPLET_MAX_PARTS];
	int count = task_parts(task, parts);

	if (count < 0)
		return count;
	memset(&run, 0, run_description_size(count));
	run.part_count = count;
	run.part = task->part;
	for (int part = 0; part < count; part++) {
		int err = describe_part(parts[part], part);

		if (err)
			return err;
	}
	*ret = &run;
	/* A module of an unknown version shows no parameters, so the names would get the blame. */
	return task_check_settable(task);
}

int task_describe_run(const struct task *task, uint64_t started_ns,
		      const struct run_description **ret)
{
	int err = task_describe(task, ret);

	if (err)
		return err;
	if (heads_state != HYPLET_STARTING && heads_state != HYPLET_RUNNING)
		return task_fail_not_running(task);
	if (started_ns != ANY_RUN && started_ns != run.started_ns)
		return fail(-ESRCH, "task %s has been restarted; open it again", task->name);
	if (!run.started_ns)
		return fail(-EBUSY, "task %s is still starting; see `offletctl status %s`",
			    task->name, task->name);
	return 0;
}
