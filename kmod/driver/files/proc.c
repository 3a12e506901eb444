// SPDX-License-Identifier: GPL-2.0-only
/* /proc/offlet: a view that needs no daemon. */
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#include "driver/encrypted/kept_key.h"
#include "driver/registry.h"
#include "driver/task.h"
#include "proc.h"
#include "stop_file.h"
#include "support/support.h"

static int show_tasks(struct seq_file *file, void *unused)
{
	static const char *const states[] = {
		[HYPLET_STARTING] = "starting",
		[HYPLET_RUNNING] = "running",
		[HYPLET_STOPPED] = "stopped",
		[HYPLET_FAILED] = "failed",
	};
	const struct task *task;

	guard(mutex)(&hyplet_lock);
	seq_puts(file, "name cpu state cycles runaways faults pc id\n");
	list_for_each_entry(task, &tasks, link) {
		const struct job *job = &task->job;

		if (task->hidden)
			continue;
		seq_printf(file, "%s %d %s %llu %llu %llu 0x%llx %u\n", task->config.name,
			   task->config.cpu, states[task->state], READ_ONCE(job->io.cycle),
			   job->counters.runaways, job->counters.faults, job->fault.pc, task->id);
	}
	return 0;
}

static int show_cores(struct seq_file *file, void *unused)
{
	static const char *const states[] = {
		[HYPLET_CORE_LINUX] = "linux",
		[HYPLET_CORE_CLAIMED] = "changing",
		[HYPLET_CORE_HELD] = "held",
		[HYPLET_CORE_STRANDED] = "stranded",
	};
	const struct core *core;
	unsigned int cpu;

	guard(mutex)(&hyplet_lock);
	seq_puts(file, "cpu state progress\n");
	for_each_core(core, cpu)
		seq_printf(file, "%u %s %llu\n", cpu, states[core->state], core_progress(core));
	return 0;
}

static int show_offlets(struct seq_file *file, void *unused)
{
	guard(mutex)(&hyplet_lock);
	registry_show(file);
	return 0;
}

static int show_allocations(struct seq_file *file, void *unused)
{
	seq_printf(file, "%ld\n", allocations_live());
	return 0;
}

static int show_key(struct seq_file *file, void *unused)
{
	key_show(file);
	return 0;
}

int proc_init(void)
{
	struct proc_dir_entry *directory = proc_mkdir("offlet", NULL);

	if (!directory)
		return -ENOMEM;
	if (proc_create_single("tasks", 0444, directory, show_tasks) &&
	    proc_create_single("cores", 0444, directory, show_cores) &&
	    proc_create_single("offlets", 0444, directory, show_offlets) &&
	    proc_create_single("allocations", 0444, directory, show_allocations) &&
	    proc_create_single("key", 0444, directory, show_key) &&
	    proc_create("stop", 0222, directory, &stop_file_operations))
		return 0;
	proc_exit();
	return -ENOMEM;
}

void proc_exit(void)
{
	remove_proc_subtree("offlet", NULL);
}
