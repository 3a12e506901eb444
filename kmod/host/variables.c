// SPDX-License-Identifier: GPL-2.0-only
/* What passes between a task and the outside: its values, parameters and statistics. */
#include <linux/module.h>

#include "engine/stats.h"
#include "online.h"
#include "support.h"
#include "task.h"

#define GRACE_SLICES 8

static unsigned int grace_us;
module_param(grace_us, uint, 0644);
MODULE_PARM_DESC(grace_us,
		 "For emulators, which stall: let a call overrun its budget by 8 of these");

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
	task->image = image;
	frame->budget = task->job.budget;
	frame->grace = timebase_ticks(&timebase, min(grace_us, 100000U) * NSEC_PER_USEC);
	frame->most_slices = frame->grace ? GRACE_SLICES : 0;
	owner_watch(&task->owner, image);
	return 0;
}

/* Copy out what will be gone once the task's memory is. */
void task_sample(struct task *task)
{
	if (task->shared)
		task->lost =
			READ_ONCE(task->shared->rows.lost) + READ_ONCE(task->shared->prints.lost);
	if (!task->image)
		return;
	for (u64 i = 0; i < task->values.count; i++)
		task->values.at[i].bits = READ_ONCE(*task->value_words[i]);
	for (u64 i = 0; i < task->params.count; i++)
		task->params.at[i].bits = READ_ONCE(*task->job.params[i]);
}

void task_status(struct task *task, struct hyplet_status *status)
{
	if (task_is_live(task))
		task_sample(task);
	status->id = task->id;
	status->state = task->state;
	status->pid = task->pid;
	status->injected = task->injected;
	status->ended_ns = task->ended_ns;
	status->lost = task->lost;
	status->values = task->values;
	status->params = task->params;
	status->config = task->config;
	job_report(&task->job, status);
	if (status->fault.time_ns == task->place_time_ns)
		status->place = task->place;
}

int task_set(struct task *task, const struct hyplet_set *set)
{
	if (task->state != HYPLET_RUNNING)
		return -ESRCH;
	if ((u64)set->mask >> task->params.count)
		return -EINVAL;
	if (task->core) {
		task->core->nanovisor->engine.mail.set = *set;
		return core_order(task->core, ENGINE_SET, &task->job);
	}
	guard(online)();
	job_set(&task->job, set, ktime_get_raw_ns());
	return 0;
}

/* The core can't spare the time to clear a histogram, so it is handed a clear one. */
int task_clear_stats(struct task *task)
{
	struct hyplet_stats *old = task->job.stats, *fresh;
	int err = 0;

	if (task->abandoned)
		return -EIO;
	fresh = memory_alloc(sizeof(*fresh));
	if (!fresh)
		return -ENOMEM;
	stats_clear(fresh);
	if (task->core) {
		task->core->nanovisor->engine.mail.stats = fresh;
		err = core_order(task->core, ENGINE_SWAP_STATS, &task->job);
	} else {
		guard(online)();
		task->job.stats = fresh;
	}
	if (!err)
		memory_free(old);
	return err;
}
