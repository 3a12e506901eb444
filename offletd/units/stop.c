// SPDX-License-Identifier: MIT
/* Stops a task directly, so that its outputs are safe before systemd has even been asked. */
#include "stop.h"

#include "kept_outputs.h"
#include "module/module.h"
#include "tasks/task_words.h"

/* sync_tasks_and_cores() won't do here, as it may spend seconds giving back another task's core. */
static void refresh_tasks(void)
{
	struct hyplet_info info;

	if (!module_info(&info))
		tasks_sync(&info);
}

int stop_outputs_first(const char *word)
{
	struct task *task;

	refresh_tasks();
	task = task_find_meant(word);
	if (!task)
		return 0;
	/* It may have stopped already, for a restart that is now called off. */
	kept_outputs_release(task);
	return task_stop(task);
}
