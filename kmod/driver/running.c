// SPDX-License-Identifier: GPL-2.0-only
#include "running.h"

static DEFINE_RAW_SPINLOCK(running_lock);
static LIST_HEAD(running_tasks);

void running_add(struct task *task)
{
	raw_spin_lock_irq(&running_lock);
	list_add(&task->running_link, &running_tasks);
	raw_spin_unlock_irq(&running_lock);
}

void running_remove(struct task *task)
{
	raw_spin_lock_irq(&running_lock);
	list_del_init(&task->running_link);
	raw_spin_unlock_irq(&running_lock);
}

struct task *running_get(const char *name)
{
	struct task *task, *found = NULL;

	raw_spin_lock_irq(&running_lock);
	list_for_each_entry(task, &running_tasks, running_link)
		if (!strcmp(task->config.name, name))
			found = task;
	if (found)
		task_get(found);
	raw_spin_unlock_irq(&running_lock);
	return found;
}

bool running_visit_all(bool (*visit)(struct task *task))
{
	struct task *task;
	bool any = false;

	raw_spin_lock(&running_lock);
	list_for_each_entry(task, &running_tasks, running_link)
		if (visit(task))
			any = true;
	raw_spin_unlock(&running_lock);
	return any;
}

/* This takes no lock, since a CPU that the panic has stopped may hold it. */
void running_make_all_safe(void)
{
	struct task *task;

	list_for_each_entry(task, &running_tasks, running_link)
		if (!job_has_ended(&task->job) || task->job.pins_broken)
			job_make_safe(&task->job);
}
