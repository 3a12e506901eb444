// SPDX-License-Identifier: MIT
/* Replaces an outdated hyplet.ko when that is safe, and otherwise says what is in the way. */
#include "upgrade.h"

#include "abi2.h"
#include "common/machine/key_state.h"
#include "cores/cores.h"
#include "module.h"
#include "partition/partition_tasks.h"
#include "tasks/tasks.h"

#define CANNOT_REPLACE "the loaded hyplet.ko is of another version, and can't be replaced "

static int refuse_library(void)
{
	return fail(
		-EINVAL,
		"this program's libofflet is of another version than offletd or hyplet.ko; restart the program, and if that doesn't help, install the same version of every offlet package and restart offletd");
}

int upgrade_check_offletctl(__u32 abi)
{
	if (abi == HYPLET_ABI)
		return 0;
	return fail(
		-EINVAL,
		"offletctl and offletd are of different versions; run `systemctl restart offletd`, and try again");
}

int upgrade_read_config(__u32 abi, const void *bytes, size_t size, struct hyplet_config *config)
{
	struct abi2_config old;

	if (abi == HYPLET_ABI && size == sizeof(*config)) {
		memcpy(config, bytes, size);
		return 0;
	}
	if (abi != ABI2 || size != sizeof(old))
		return refuse_library();
	memcpy(&old, bytes, size);
	abi2_config_convert(&old, config);
	return 0;
}

static bool has_failed(const struct task *task)
{
	return task->state == HYPLET_FAILED;
}

static struct text name_module_tasks(bool (*is_wanted)(const struct task *task))
{
	struct text names = {};

	for (const struct task *task = tasks; task; task = task->next)
		if (task_is_in_module(task) && !task->part && is_wanted(task))
			text_list_add(&names, task->name);
	return names;
}

/* No task runs, and yet something other than its cores keeps the module loaded. */
static int explain_other_users(void)
{
	struct text holders = module_holders();
	struct text failed = name_module_tasks(has_failed);

	if (*holders.s)
		return fail(
			-EBUSY,
			CANNOT_REPLACE
			"while other modules use it (%s); unload them with rmmod, run `systemctl restart offletd`, and load them again",
			holders.s);
	if (*failed.s)
		return fail(
			-EBUSY,
			CANNOT_REPLACE
			"while it holds failed tasks' outputs (%s); once it is safe to let those go, use `offletctl reset`",
			failed.s);
	return fail(
		-EBUSY, CANNOT_REPLACE
		"while a process has one of its tasks open; end any `offletctl watch` or hypRPC client, and try again");
}

/* Each core, live task, held line and open descriptor is a reference to the module, as a key is. */
static int check_only_cores_use_it(void)
{
	struct text live = name_module_tasks(task_is_live);
	char key_id[KEY_ID_TEXT_SIZE];
	int cores = 0;

	if (key_state_read("", key_id) == KEY_LOADED)
		return fail(-EBUSY,
			    CANNOT_REPLACE "since it has the key for encrypted hyplets; reboot");
	if (*live.s)
		return fail(-EBUSY,
			    CANNOT_REPLACE
			    "while tasks run on it (%s); stop them all, and then start them again",
			    live.s);
	for (unsigned int cpu = 0; cpu < HYPLET_MAX_CPUS; cpu++) {
		if (core_states[cpu] == HYPLET_CORE_STRANDED)
			return fail(-EBUSY, CANNOT_REPLACE "while CPU %u is stranded; reboot", cpu);
		if (core_states[cpu])
			cores++;
	}
	if (module_count_users() > cores)
		return explain_other_users();
	return 0;
}

static void warn_if(int err)
{
	if (err)
		fprintf(stderr, "offletd: %s\n", failure());
}

/* With no task running, the cores that are left are those that `core hold` keeps. */
static void replace_module(void)
{
	__u8 kept[HYPLET_MAX_CPUS];

	fputs("offletd: replacing hyplet.ko with the installed one\n", stderr);
	memcpy(kept, core_states, sizeof(kept));
	for (unsigned int cpu = 0; cpu < HYPLET_MAX_CPUS; cpu++)
		if (kept[cpu])
			warn_if(core_release(cpu));
	warn_if(module_unload());
	/* The next module counts its ids from 1 again, so forget this one's tasks first. */
	sync_tasks_and_cores();
	for (unsigned int cpu = 0; cpu < HYPLET_MAX_CPUS; cpu++)
		if (kept[cpu])
			warn_if(core_hold(cpu, HYPLET_CORE_KEEP));
	sync_tasks_and_cores();
}

static int prepare_for_our_abi(void)
{
	int busy = 0, loaded;

	if (module_is_outdated() && module_installed_is_ours()) {
		partition_unmap();
		busy = check_only_cores_use_it();
		if (!busy)
			replace_module();
		partition_map_again();
	}
	loaded = module_abi();
	if (loaded < 0)
		return loaded;
	/* An outdated module with our ABI goes on taking tasks. */
	if (loaded == HYPLET_ABI)
		return 0;
	if (busy)
		return busy;
	if (module_is_outdated() && module_installed_is_ours())
		return explain_other_users(); /* a user appeared after the check */
	return fail(
		-EOPNOTSUPP,
		"hyplet.ko is of another version than offletd; install version " OFFLET_VERSION
		" of offlet-dkms and see that `dkms status` lists it for this kernel, or restart offletd if it is the older");
}

int upgrade_prepare(__u32 abi)
{
	int loaded;

	if (abi == HYPLET_ABI)
		return prepare_for_our_abi();
	/* A program from before the upgrade can make tasks while its ABI's module is loaded. */
	loaded = module_abi();
	if (loaded < 0)
		return loaded;
	if (loaded != (int)abi)
		return refuse_library();
	return 0;
}
