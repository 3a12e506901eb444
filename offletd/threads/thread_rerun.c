// SPDX-License-Identifier: MIT
/* Refuses a new run that would take another task's held outputs, or drop its own in between. */
#include "thread_rerun.h"

bool rerun_is_same_task(const struct hyplet_config *earlier, const struct hyplet_config *next)
{
	return !*earlier->origin || !strcmp(earlier->origin, next->origin);
}

static int refuse_same_name(const struct hyplet_config *earlier)
{
	return fail(
		-EBUSY,
		"another task named %s, from %s, still holds its outputs; rename this one, or let them go with `offletctl reset %s`",
		earlier->name, earlier->origin, earlier->name);
}

/* If the module holds one of the new run's lines, the task finds that out as it requests them. */
int rerun_check_to_thread(const struct hyplet_config *next)
{
	static struct hyplet_status status;
	const struct task *earlier = task_find(next->name);
	int err = task_check_name(next->name);

	if (err || !earlier)
		return err;
	err = task_status(earlier, &status);
	if (err || rerun_is_same_task(&status.config, next))
		return err;
	if (earlier->ops->holds_outputs(earlier, &status.config))
		return refuse_same_name(&status.config);
	return 0;
}

static bool is_among(const struct locker_output *output, const struct hyplet_pin *pins,
		     size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (pins[i].offset == output->offset && !strcmp(pins[i].chip, output->label))
			return true;
	return false;
}

/* An earlier run is on record under the name of its head, whichever parts it had. */
static const struct task *find_earlier_run(const struct hyplet_config *part)
{
	char head[HYPLET_NAME_SIZE];

	COPY_TEXT(head, part->name);
	head[strcspn(head, ":")] = '\0';
	return task_find(head);
}

int rerun_check_to_module(const struct hyplet_config *next)
{
	auto_borrowed struct locker_contents held = {};
	const struct task *task = find_earlier_run(next);
	const struct thread *earlier;
	int err;

	if (!task)
		return 0;
	earlier = task->thread;
	if (!thread_holds_outputs(earlier))
		return 0;
	if (!rerun_is_same_task(&earlier->last[0].config, next))
		return refuse_same_name(&earlier->last[0].config);

	err = locker_borrow(earlier->link.locker, &held);
	for (size_t i = 0; i < held.count; i++) {
		const struct locker_output *output = &held.outputs[i];

		if (is_among(output, next->outputs, next->output_count) ||
		    is_among(output, next->inputs, next->input_count) ||
		    is_among(output, &next->interrupt.line, 1))
			return fail(
				-EBUSY,
				"line %s:%u is held by this task's earlier run in a thread, which can't hand it to another runtime without a gap; let it go with `offletctl reset %s`",
				output->label, output->offset, task->name);
	}
	return err;
}
