// SPDX-License-Identifier: MIT
/*
 * The steps by which a core goes between Linux and hyplet.ko. The module records each step, so a
 * daemon that dies part of the way leaves enough for the next one to finish or undo the change.
 */
#include "cores.h"

#include <fcntl.h>

#include "common/systemd/journal.h"
#include "core_tasks.h"
#include "irq_affinity.h"
#include "module/module.h"
#include "placement.h"
#include "tasks/tasks.h"

__u8 core_states[HYPLET_MAX_CPUS];

static void (*announce)(unsigned int cpu, enum hyplet_core_state before);

void cores_init(void (*function)(unsigned int cpu, enum hyplet_core_state before))
{
	announce = function;
}

/* @news follows "CPU 3". */
static void log_core(int priority, const char *id, unsigned int cpu, const char *news)
{
	auto_free char *message = NULL;

	if (asprintf(&message, "CPU %u %s", cpu, news) < 0) {
		message = NULL;
		return;
	}
	if (!stream_is_journal(stderr) || !journal_core(priority, id, cpu, message))
		fprintf(stderr, "offletd: %s\n", message);
}

static void log_taken(const struct hyplet_core *core)
{
	const char *news = "is taken from Linux, for a task";

	if (core->flags & HYPLET_CORE_KEEP)
		news = "is taken from Linux, until it is released";
	log_core(LOG_INFO, JOURNAL_CORE_TAKEN, core->cpu, news);
}

static void log_returned(const struct hyplet_core *core)
{
	const char *news = "is returned, and stays offline as it was before";

	if (core->flags & HYPLET_CORE_WAS_ONLINE)
		news = "is returned to Linux";
	log_core(LOG_INFO, JOURNAL_CORE_RETURNED, core->cpu, news);
}

static void log_stranded(unsigned int cpu)
{
	struct hyplet_core core = { .cpu = cpu };
	struct text news;

	core_read(&core);
	snprintf(news.s, sizeof(news.s), "is stranded: %.*s", HYPLET_TEXT_SIZE, core.why);
	log_core(LOG_ERR, JOURNAL_CORE_STRANDED, cpu, news.s);
}

static int request(unsigned long command, struct hyplet_core *core)
{
	/* Only this request sends a reason to the module. The others may get one back. */
	if (command != HYPLET_CORE_STRAND)
		*core->why = '\0';
	return module_request(command, core, core->why);
}

int core_read(struct hyplet_core *core)
{
	return request(HYPLET_CORE_GET, core);
}

/* @digit is '1' to bring the core online and '0' to unplug it. Returns 0 or a negative errno. */
static int write_online_file(unsigned int cpu, char digit)
{
	auto_close int fd = -1;
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%u/online", cpu);
	fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0 || write(fd, &digit, 1) < 0)
		return -errno;
	return 0;
}

static int bring_online(unsigned int cpu)
{
	int err = write_online_file(cpu, '1');

	if (err)
		return fail(-EIO, "Linux can't bring it online: %s", strerror(-err));
	irq_affinity_restore();
	return 0;
}

static int unplug(unsigned int cpu)
{
	int err;

	irq_affinity_save(cpu);
	err = write_online_file(cpu, '0');
	if (err)
		return fail(
			-EBUSY,
			"Linux won't unplug CPU %u: %s; use another cpu, or stop what needs it, such as a hyplet on the online cores",
			cpu, strerror(-err));
	return 0;
}

/* A core that was offline before it was taken stays offline. One that won't start is stranded. */
static int give_back(struct hyplet_core *core)
{
	int err = request(HYPLET_CORE_STOP, core);

	if (err)
		return err;
	if (!(core->flags & HYPLET_CORE_WAS_ONLINE) || !bring_online(core->cpu)) {
		log_returned(core);
		return request(HYPLET_CORE_FORGET, core);
	}
	COPY_TEXT(core->why, failure());
	request(HYPLET_CORE_STRAND, core);
	return fail(-EIO, "CPU %u is stranded: %s; try `offletctl core release %u`, or reboot",
		    core->cpu, core->why, core->cpu);
}

static void give_back_if_unused(unsigned int cpu)
{
	struct hyplet_core core = { .cpu = cpu };

	if (core_read(&core) || core.state == HYPLET_CORE_STRANDED || cpu_has_tasks(cpu))
		return;
	if (core.state == HYPLET_CORE_HELD && (core.flags & HYPLET_CORE_KEEP))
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

	/* Ask again, since giving cores back has changed their states. */
	if (module_info(&info))
		return;
	for (unsigned int cpu = 0; cpu < HYPLET_MAX_CPUS; cpu++) {
		enum hyplet_core_state before = core_states[cpu];

		core_states[cpu] = info.cores[cpu];
		busy |= info.cores[cpu];
		if (before == info.cores[cpu])
			continue;
		if (info.cores[cpu] == HYPLET_CORE_STRANDED)
			log_stranded(cpu);
		announce(cpu, before);
	}
	for (const struct task *task = tasks; task; task = task->next)
		busy |= task_is_in_module(task) && task_is_live(task);
	/* An open descriptor would keep an idle module from being unloaded. */
	if (!busy)
		module_close();
}

int sync_after(int result)
{
	auto_free char *reason = NULL;

	if (result < 0)
		reason = strdup(failure());
	sync_tasks_and_cores();
	if (reason)
		set_failure("%s", reason);
	return result;
}

int core_hold(unsigned int cpu, __u32 flags)
{
	struct hyplet_core core = { .cpu = cpu };
	struct cpus cpus;
	bool was_held;
	int err;

	err = core_check(cpu);
	if (err)
		return err;
	err = core_read(&core);
	if (err)
		return err;
	was_held = core.state == HYPLET_CORE_HELD;
	cpus_read(&cpus, &machine);
	core.flags |= flags;
	if (cpus.kind[cpu] == CPU_RESERVED)
		core.flags |= HYPLET_CORE_RESERVED;

	/* The claim comes before the unplug, so that the core is on record if the daemon dies. */
	err = request(HYPLET_CORE_CLAIM, &core);
	if (err)
		return err;
	if (cpus.kind[cpu] == CPU_ONLINE) {
		err = unplug(cpu);
		if (err)
			return err;
	}
	err = request(HYPLET_CORE_START, &core);
	if (!err && !was_held)
		log_taken(&core);
	return err;
}

int core_release(unsigned int cpu)
{
	struct hyplet_core core = { .cpu = cpu };
	int err;

	if (cpu >= HYPLET_MAX_CPUS || !core_states[cpu])
		return fail(-ENODEV, "CPU %u is not held; `offletctl status` lists those that are",
			    cpu);
	err = core_read(&core);
	if (err)
		return err;

	/* Claiming a core again is how its flags are changed. */
	core.flags &= ~HYPLET_CORE_KEEP;
	err = request(HYPLET_CORE_CLAIM, &core);
	if (err)
		return err;

	/* A core with tasks goes back when the last of them ends. */
	if (cpu_has_tasks(cpu))
		return 0;
	return give_back(&core);
}

json_t *core_report(unsigned int cpu)
{
	static const char *const states[] = {
		[HYPLET_CORE_LINUX] = "linux",
		[HYPLET_CORE_CLAIMED] = "changing",
		[HYPLET_CORE_HELD] = "held",
		[HYPLET_CORE_STRANDED] = "stranded",
	};
	struct hyplet_core core = { .cpu = cpu };
	json_t *report;

	core_read(&core);
	report = json_pack("{si ss sb sb sI so}", "cpu", cpu, "state",
			   states[core.state % ARRAY_SIZE(states)], "reserved",
			   core.flags & HYPLET_CORE_RESERVED, "kept", core.flags & HYPLET_CORE_KEEP,
			   "progress", (json_int_t)core.progress, "cause",
			   report_text_or_null(core.why, sizeof(core.why)));
	held_core_add_tasks(report, cpu);
	return report;
}
