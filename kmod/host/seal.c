// SPDX-License-Identifier: GPL-2.0-only
/* Joining a task to its hyplet's image. */
#include <linux/module.h>

#include "support/support.h"
#include "task.h"

/*
 * A stall of any length costs a held core one slice of grace. An online call is timed from another
 * core, which can't tell a stall from a runaway, so its slices together must outlast the stall.
 */
#define HELD_SLICES 8
#define ONLINE_SLICES 200
#define MOST_GRACE_US USEC_PER_SEC

static unsigned int grace_us;
module_param(grace_us, uint, 0644);
MODULE_PARM_DESC(grace_us, "For emulators, which stall: a slice of time over a call's budget");

static void allow_grace(struct arch_frame *frame, enum hyplet_trigger trigger)
{
	u64 slices = HYPLET_IS_ONLINE(trigger) ? ONLINE_SLICES : HELD_SLICES;
	u64 slice_us = min_t(u64, grace_us, MOST_GRACE_US / slices);

	frame->grace = timebase_ticks(&timebase, slice_us * NSEC_PER_USEC);
	frame->most_slices = frame->grace ? slices : 0;
}

static int find_words(const struct image *image, const struct hyplet_variables *variables,
		      u64 **words, char *why)
{
	for (u64 i = 0; i < variables->count; i++) {
		words[i] = image_word(image, variables->at[i].bits);
		if (!words[i])
			return refuse(why, -EINVAL, "variable %s is not in the hyplet's data",
				      variables->at[i].name);
	}
	return 0;
}

/* On success the task owns @image. */
int task_seal(struct task *task, struct hyplet_seal *seal, struct image *image)
{
	struct arch_frame *frame = &task->job.call.frame;
	int err;

	if (task->state != HYPLET_STARTING || task->image || !task->job.has_hyplet)
		return refuse(seal->why, -EALREADY, "the task takes no more mappings");
	err = variables_check(&seal->values)					     ?:
		      variables_check(&seal->params)				     ?:
		      find_words(image, &seal->values, task->value_words, seal->why) ?:
		      find_words(image, &seal->params, task->job.params, seal->why)  ?:
		      image_finish(image, seal, task->shared, &task->job.call);
	if (err)
		return err;

	task->values = seal->values;
	task->params = seal->params;
	task->digest = seal->digest;
	task->image = image;
	frame->budget = task->job.budget;
	allow_grace(frame, task->config.trigger);
	owner_watch(&task->owner, image);
	return 0;
}
