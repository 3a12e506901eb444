// SPDX-License-Identifier: MIT
#include "core_tasks.h"

#include "common/report/load.h"
#include "tasks/tasks.h"

static int held_cpu_of(const struct task *task)
{
	return task_is_live(task) ? task->cpu : -1;
}

static int thread_cpu_of(const struct task *task)
{
	const struct thread *thread = task_head(task)->thread;

	if (!task_is_live(task) || !thread || task->part >= thread->part_count)
		return -1;
	return thread->parts[task->part].cpu;
}

static void add_tasks(json_t *core, int cpu, int (*cpu_of)(const struct task *task))
{
	static struct hyplet_status status;
	json_t *names = json_array();
	struct core_load load = {};

	for (const struct task *task = tasks; task; task = task->next) {
		if (cpu_of(task) != cpu)
			continue;
		json_array_append_new(names, json_string(task->name));
		if (task_status(task, &status))
			load.is_unknown = true;
		else
			core_load_add(&load, &status, clock_ns(CLOCK_MONOTONIC_RAW));
	}
	json_object_set_new(core, "tasks", names);
	core_load_report(&load, core);
}

void held_core_add_tasks(json_t *core, unsigned int cpu)
{
	add_tasks(core, (int)cpu, held_cpu_of);
}

json_t *thread_cores_report(void)
{
	bool has_task[HYPLET_MAX_CPUS] = {};
	json_t *cores = json_array();

	for (const struct task *task = tasks; task; task = task->next) {
		int cpu = thread_cpu_of(task);

		if (cpu >= 0 && cpu < HYPLET_MAX_CPUS)
			has_task[cpu] = true;
	}
	for (int cpu = 0; cpu < HYPLET_MAX_CPUS; cpu++) {
		json_t *core;

		if (!has_task[cpu])
			continue;
		core = json_pack("{si ss}", "cpu", cpu, "state", "linux");
		add_tasks(core, cpu, thread_cpu_of);
		json_array_append_new(cores, core);
	}
	return cores;
}
