// SPDX-License-Identifier: GPL-2.0-only
#include "seal.h"

#include <linux/module.h>

#include "call_slices.h"
#include "config_check.h"
#include "driver/encrypted/decrypt.h"
#include "engine/costs.h"
#include "raw_clock.h"
#include "support/support.h"

/*
 * See call_slices.h. An online call is timed from another core, which can't tell a stall from a
 * runaway, so its slices together must outlast the stall.
 */
#define ONLINE_SLICES 200
#define MOST_SLICES_US USEC_PER_SEC

static unsigned int grace_us;
module_param(grace_us, uint, 0644);
MODULE_PARM_DESC(grace_us, "For emulators, which stall: a slice of time over a call's own grace");

static unsigned int stall_us, bounces;
#ifdef HYPLET_LAB
module_param(stall_us, uint, 0600);
MODULE_PARM_DESC(stall_us, "Stall a new task's core, in its first call that passes its budget");
module_param(bounces, uint, 0600);
MODULE_PARM_DESC(bounces, "Repeat a new task's budget interrupt this often, with no cause");
#endif

void seal_limit_calls(struct arch_frame *frame, struct task *task, u64 budget, u64 grace_ns)
{
	bool online = HYPLET_IS_ONLINE(task->config.trigger);
	u64 slices = online ? ONLINE_SLICES : HELD_SLICES;
	u64 slice_us = min_t(u64, grace_us, MOST_SLICES_US / slices);
	u64 slice = timebase_ticks(&timebase, slice_us * NSEC_PER_USEC);

	frame->budget = budget + timebase_ticks(&timebase, clock_entry_ns(&clock_costs));
	frame->over_budget = &task->job.counters.over_budget;
	frame->grace = timebase_ticks(&timebase, grace_ns);
	if (online)
		frame->grace += slices * slice;
	else
		call_add_slices(frame, slice);
	frame->lab_stall = timebase_ticks(&timebase, (u64)stall_us * NSEC_PER_USEC);
	frame->lab_bounces = bounces;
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

static int find_variables(struct job *job, struct hyplet_seal *seal, const struct image *image)
{
	int err;

	err = variables_check(&seal->values);
	if (err)
		return err;
	err = variables_check(&seal->params);
	if (err)
		return err;
	err = find_words(image, &seal->values, job->values, seal->why);
	if (err)
		return err;
	return find_words(image, &seal->params, job->params, seal->why);
}

int task_seal(struct task *task, struct hyplet_seal *seal, struct image *image,
	      struct kept_feed *feed)
{
	u64 queue_address = 0;
	int err;

	if (task->state != HYPLET_STARTING || task->image || !task->job.has_hyplet)
		return refuse(seal->why, -EALREADY, "the task takes no more mappings");
	err = find_variables(&task->job, seal, image);
	if (err)
		return err;
	if (feed) {
		err = image_add_queue(image, feed->keeper.queue, kept_feed_size(feed),
				      &queue_address, seal->why);
		if (err)
			return err;
	}
	/* Nothing may fail after this, which leaves pointers into the image in the job. */
	err = image_finish(image, seal, task->shared, &task->job.call);
	if (err)
		return err;

	if (image->secret)
		decrypt_connect(image, seal, task->shared);
	if (feed) {
		feed_keeper_init(&feed->keeper, &task->shared->taker, queue_address);
		task->job.feed = &feed->keeper;
		task->feed = feed;
	}
	task->snapshot.values = seal->values;
	task->snapshot.params = seal->params;
	task->digest = seal->digest;
	task->image = image;
	seal_limit_calls(&task->job.call.frame, task, task->job.budget, task->config.grace_ns);
	owner_watch(&task->owner, image);
	return 0;
}
