// SPDX-License-Identifier: MIT
#include "cores.h"

#include <fcntl.h>

#include "module/module.h"
#include "tasks/tasks.h"
#include "common/thread/thread_cores.h"

__u8 core_states[HYPLET_MAX_CPUS];

static void (*announce)(unsigned int cpu, enum hyplet_core_state before);

void cores_init(void (*function)(unsigned int cpu, enum hyplet_core_state before))
{
	announce = function;
}

static int request(unsigned long command, struct hyplet_core *core)
{
	if (command != HYPLET_CORE_STRAND)
		*core->why = '\0';
	return module_request(command, core, core->why);
}

static int set_online(unsigned int cpu, bool online)
{
	auto_close int fd = -1;
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%u/online", cpu);
	fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd >= 0 && write(fd, online ? "1" : "0", 1) == 1)
		return 0;
	if (online)
		return fail(-EIO, "Linux can't bring it online: %m");
	return fail(
		-EBUSY,
		"Linux won't unplug CPU %u: %m; use another cpu, or stop what needs it, such as a hyplet on the online cores",
		cpu);
}

static int give_back(struct hyplet_core *core)
{
	int err = request(HYPLET_CORE_STOP, core);

	if (err)
		return err;
	if (!(core->flags & HYPLET_CORE_WAS_ONLINE) || !set_online(core->cpu, true))
		return request(HYPLET_CORE_FORGET, core);
	COPY_TEXT(core->why, failure());
	request(HYPLET_CORE_STRAND, core);
	return fail(-EIO, "CPU %u is stranded: %s; try `offletctl core release %u`, or reboot",
		    core->cpu, core->why, core->cpu);
}

static void give_back_if_unused(unsigned int cpu)
{
	struct hyplet_core core = { cpu };

	if (request(HYPLET_CORE_GET, &core) || core.state == HYPLET_CORE_STRANDED ||
	    cpu_has_tasks(cpu) || (core.state == HYPLET_CORE_HELD && core.flags & HYPLET_CORE_KEEP))
		return;
	if (give_back(&core))
		fprintf(stderr, "offletd: %s\n", failure());
}

void sync_tasks_and_cores(void)
{
	struct hyplet_info info;
	bool busy = false;

	if (module_info(&info))
		return;
	tasks_sync(&info);
	for (unsigned int cpu = 0; cpu < HYPLET_MAX_CPUS; cpu++)
		if (info.cores[cpu])
			give_back_if_unused(cpu);

	if (module_info(&info))
		return;
	for (unsigned int cpu = 0; cpu < HYPLET_MAX_CPUS; cpu++) {
		enum hyplet_core_state before = core_states[cpu];

		core_states[cpu] = info.cores[cpu];
		busy |= info.cores[cpu];
		if (before != info.cores[cpu])
			announce(cpu, before);
	}
	for (const struct task *task = tasks; task; task = task->next)
		busy |= task_is_in_module(task) && task_is_live(task);
	if (!busy)
		module_close();
}

/* A thread task has a beacon even if the daemon doesn't know it. An old one has only its record. */
static int read_thread_cores(struct thread_cores *cores)
{
	int err = thread_cores_read(cores, &machine);

	for (const struct task *task = tasks; task; task = task->next)
		if (task->thread && task_is_live(task) &&
		    (unsigned int)task->thread->cpu < HYPLET_MAX_CPUS)
			COPY_TEXT(cores->task[task->thread->cpu], task->name);
	return err;
}

int core_check(unsigned int cpu)
{
	static struct thread_cores threads;
	struct hyplet_core core = { cpu };
	int err;

	if (cpu < HYPLET_MAX_CPUS && core_states[cpu] == HYPLET_CORE_STRANDED &&
	    !request(HYPLET_CORE_GET, &core))
		return fail(-EIO, "CPU %u is stranded: %s; use another cpu, or reboot", cpu,
			    core.why);
	if (cpu < HYPLET_MAX_CPUS && core_states[cpu] == HYPLET_CORE_HELD)
		return 0;
	err = read_thread_cores(&threads);
	if (!err)
		err = cpus_check(&threads.cpus, &machine, cpu);
	if (!err && *threads.task[cpu])
		return fail(-EBUSY,
			    "CPU %u has the thread task %s; use another cpu, or stop that task",
			    cpu, threads.task[cpu]);
	return err;
}

static bool suits_auto(const struct thread_cores *threads, unsigned int cpu)
{
	if (core_states[cpu] || *threads->task[cpu] || cpus_check(&threads->cpus, &machine, cpu))
		return false;
	return threads->cpus.kind[cpu] != CPU_ONLINE ||
	       !thread_cores_would_starve_linux(threads, cpu);
}

/* A core that is out of Linux on purpose comes first. One that someone else unplugged comes last.
 */
int core_choose(void)
{
	static const enum cpu_kind preferred[] = { CPU_RESERVED, CPU_ONLINE, CPU_OFFLINE };
	static struct thread_cores threads;
	const struct cpus *cpus = &threads.cpus;
	struct text held = {};
	int err = read_thread_cores(&threads);

	if (err)
		return err;
	for (unsigned int cpu = cpus->count; cpu--;) {
		char number[16];

		if (core_states[cpu] == HYPLET_CORE_HELD && !cpu_has_tasks(cpu))
			return (int)cpu;
		snprintf(number, sizeof(number), "%u", cpu);
		if (core_states[cpu] == HYPLET_CORE_HELD)
			text_list_add(&held, number);
	}
	for (size_t i = 0; i < ARRAY_SIZE(preferred); i++)
		for (unsigned int cpu = cpus->count; cpu--;)
			if (cpus->kind[cpu] == preferred[i] && suits_auto(&threads, cpu))
				return (int)cpu;

	if (*held.s)
		return fail(
			-EBUSY,
			"no core is free, and Linux needs the last online one; share a held core (%s) by naming it as `cpu`",
			held.s);
	if (*threads.task[cpus->count - 1] && !cpus_check(cpus, &machine, cpus->count - 1))
		return fail(
			-EBUSY,
			"no core is free: thread tasks such as %s have theirs, and Linux needs one too; stop one of them",
			threads.task[cpus->count - 1]);
	err = core_check(cpus->count - 1);
	if (err)
		return err;
	return fail(-EBUSY, "no core is free; see `offletctl status`");
}

int core_hold(unsigned int cpu, bool keep)
{
	struct hyplet_core core = { cpu };
	struct cpus cpus;
	int err = core_check(cpu) ?: request(HYPLET_CORE_GET, &core);

	if (err)
		return err;
	cpus_read(&cpus, &machine);
	core.flags |= (keep ? HYPLET_CORE_KEEP : 0) |
		      (cpus.kind[cpu] == CPU_RESERVED ? HYPLET_CORE_RESERVED : 0);
	err = request(HYPLET_CORE_CLAIM, &core);
	if (!err && cpus.kind[cpu] == CPU_ONLINE)
		err = set_online(cpu, false);
	return err ?: request(HYPLET_CORE_START, &core);
}

int core_release(unsigned int cpu)
{
	struct hyplet_core core = { cpu };
	int err;

	if (cpu >= HYPLET_MAX_CPUS || !core_states[cpu])
		return fail(-ENODEV, "CPU %u is not held; `offletctl status` lists those that are",
			    cpu);
	err = request(HYPLET_CORE_GET, &core);
	core.flags &= ~HYPLET_CORE_KEEP;
	err = err ?: request(HYPLET_CORE_CLAIM, &core);
	return err ?: cpu_has_tasks(cpu) ? 0 : give_back(&core);
}

json_t *core_report(unsigned int cpu)
{
	static const char *const states[] = { "linux", "changing", "held", "stranded" };
	struct hyplet_core core = { cpu };
	json_t *names = json_array();

	request(HYPLET_CORE_GET, &core);
	for (const struct task *task = tasks; task; task = task->next)
		if (task_is_live(task) && task->cpu == (int)cpu)
			json_array_append_new(names, json_string(task->name));
	return json_pack("{si ss sb sb sI so so}", "cpu", cpu, "state",
			 states[core.state % ARRAY_SIZE(states)], "reserved",
			 core.flags & HYPLET_CORE_RESERVED, "kept", core.flags & HYPLET_CORE_KEEP,
			 "progress", (json_int_t)core.progress, "cause",
			 *core.why ? report_text(core.why, sizeof(core.why)) : json_null(), "tasks",
			 names);
}
