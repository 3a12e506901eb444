// SPDX-License-Identifier: GPL-2.0-only
#include "task.h"

#include <linux/module.h>

#include "notify.h"
#include "support/support.h"

LIST_HEAD(tasks);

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
	struct task *task = container_of(refs, struct task, refs);

	memory_free(task->trigger_data);
	memory_free(task->job.stats);
	memory_free(task);
}

void task_put(struct task *task)
{
	kref_put(&task->refs, task_free);
}

void task_release_resources(struct task *task)
{
	if (task->trigger->release)
		task->trigger->release(task);
	image_free(task->image);
	task->image = NULL;
	if (task->outside_offlet)
		module_put(task->outside_offlet->owner);
	task->outside_offlet = NULL;

	mutex_lock(&task->memory_lock);
	memory_free(task->shared);
	task->shared = NULL;
	mutex_unlock(&task->memory_lock);
}

int task_forget(struct task *task)
{
	if (task_is_live(task) || task->abandoned)
		return -EBUSY;
	lines_release(&task->lines);
	list_del(&task->link);
	task_put(task);
	notify_state_change();
	return 0;
}

void tasks_forget_all(void)
{
	while (!list_empty(&tasks))
		task_forget(list_first_entry(&tasks, struct task, link));
}
