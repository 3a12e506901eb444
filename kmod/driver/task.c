// SPDX-License-Identifier: GPL-2.0-only
#include "task.h"

#include <linux/module.h>

#include "notify.h"
#include "support/support.h"

LIST_HEAD(tasks);
LIST_HEAD(heads);

struct task *task_find(u32 id)
{
	struct task *task;

	list_for_each_entry(task, &tasks, link)
		if (task->id == id && !task->hidden)
			return task;
	return NULL;
}

struct task *task_find_named(const char *name)
{
	struct task *task;

	list_for_each_entry(task, &tasks, link)
		if (!strcmp(task->config.name, name) && !task->hidden)
			return task;
	return NULL;
}

void task_status(struct task *task, struct hyplet_status *status)
{
	if (task_is_live(task))
		job_take_snapshot(&task->job, &task->snapshot);
	status->id = task->id;
	status->state = task->state;
	status->pid = task->pid;
	status->injected = task->injected;
	status->ended_ns = task->ended_ns;
	status->digest = task->digest;
	status->config = task->config;
	job_report(&task->job, &task->snapshot, status);
	if (status->fault.time_ns == task->place_time_ns)
		status->place = task->place;
}

void task_wake_readers(struct task *task)
{
	/* Pairs with the acquire in handle_read(): whoever sees the count sees the news. */
	smp_mb__before_atomic();
	atomic_inc(&task->news);
	wake_up_interruptible(&task->wait);
}

static void task_free(struct kref *refs)
{
	struct task *head = container_of(refs, struct task, refs);

	memory_free(head->circuit);
	/* Backwards, so that the head goes last. */
	for (unsigned int i = head->part_count; i--;) {
		struct task *part = head->parts[i];

		kept_recorder_put(part->recorder);
		kept_recorder_put(part->failed_recorder);
		line_banks_release(&part->banks);
		memory_free(part->trigger_data);
		memory_free(part->job.stats);
		memory_free(part);
	}
}

void task_get(struct task *task)
{
	kref_get(&task->head->refs);
}

void task_put(struct task *task)
{
	kref_put(&task->head->refs, task_free);
}

void task_release_resources(struct task *task)
{
	if (task->trigger->release)
		task->trigger->release(task);
	mutex_lock(&task->memory_lock);
	image_free(task->image);
	task->image = NULL;
	mutex_unlock(&task->memory_lock);
	kept_feed_put(task->feed);
	task->feed = NULL;
	task->job.feed = NULL;
	if (task->outside_offlet)
		module_put(task->outside_offlet->owner);
	task->outside_offlet = NULL;

	mutex_lock(&task->memory_lock);
	memory_free(task->shared);
	task->shared = NULL;
	mutex_unlock(&task->memory_lock);
}

bool task_holds_outputs(const struct task *task)
{
	const struct task *part;

	for_each_part(part, task)
		if (lines_hold_outputs(&part->lines))
			return true;
	return false;
}

int task_forget(struct task *task)
{
	struct task *part;

	if (task_is_live(task) || task->abandoned)
		return -EBUSY;
	for_each_part(part, task) {
		lines_release(&part->lines);
		list_del(&part->link);
	}
	list_del(&task->head->head_link);
	task_put(task);
	notify_state_change();
	return 0;
}

void tasks_forget_all(void)
{
	while (!list_empty(&heads))
		task_forget(list_first_entry(&heads, struct task, head_link));
}
