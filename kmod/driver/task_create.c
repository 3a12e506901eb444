// SPDX-License-Identifier: GPL-2.0-only
#include "task_create.h"

#include <linux/module.h>

#include "config_check.h"
#include "driver/triggers/all.h"
#include "notify.h"
#include "raw_clock.h"
#include "registry.h"
#include "rerun.h"
#include "running.h"
#include "support/support.h"
#include "task_end.h"

/* Of tasks that ended cleanly; one that failed stays until it is reset. */
#define KEPT_RECORDS 32

static const struct trigger *const triggers[HYPLET_TRIGGERS] = {
	[HYPLET_ON_PERIOD] = &trigger_held,	    [HYPLET_ON_FREE_RUN] = &trigger_held,
	[HYPLET_ON_ROUTED_IRQ] = &trigger_routed,   [HYPLET_ON_MAILBOX] = &trigger_mailbox,
	[HYPLET_ON_EDGE] = &trigger_edge,	    [HYPLET_ON_HRTIMER] = &trigger_hrtimer,
	[HYPLET_ON_LINUX_IRQ] = &trigger_linux_irq, [HYPLET_ON_CALL] = &trigger_call,
};

/* Make room for the record of a new run, which takes the place of @earlier if there is one. */
static int make_room(const struct task *earlier, char *why)
{
	struct task *task, *oldest = NULL;
	unsigned int all = 0, stopped = 0;

	list_for_each_entry(task, &tasks, link) {
		if (task == earlier || task->hidden)
			continue;
		all++;
		if (task->state != HYPLET_STOPPED || lines_hold_outputs(&task->lines))
			continue;
		stopped++;
		if (!oldest)
			oldest = task;
	}
	if (stopped >= KEPT_RECORDS || (oldest && all >= HYPLET_MAX_TASKS))
		return task_forget(oldest);
	if (all >= HYPLET_MAX_TASKS)
		return refuse(why, -ENOSPC, "there are %u tasks already; reset some failed ones",
			      all);
	return 0;
}

/*
 * A trigger may bring its own offlet. Otherwise the task names a built-in one, or another module's.
 */
static const struct offlet_ops *find_offlet(struct task *task)
{
	const struct offlet_ops *builtin;

	if (task->trigger->offlet)
		return task->trigger->offlet;
	builtin = offlet_builtin(task->config.offlet);
	if (builtin)
		return builtin;
	task->outside_offlet = registry_get(task->config.offlet, task->config.cpu);
	return task->outside_offlet;
}

static int set_up_job(struct task *task, char *why)
{
	const struct hyplet_config *config = &task->config;
	struct job_parts parts = { .config = config, .base = &timebase };
	int err;

	/* These go into the task at once, so that they are freed with it after any failure. */
	task->job.stats = memory_alloc(sizeof(*task->job.stats));
	task->shared = memory_alloc_mappable(sizeof(*task->shared));
	if (!task->job.stats || !task->shared)
		return -ENOMEM;
	task->shared->clock = timebase.clock;
	task->shared->counter_hz = arch_counter_hz();
	task->shared->id = task->id;
	task->shared->budget_ns = config->budget_ns;
	parts.stats = task->job.stats;
	parts.shared = task->shared;

	parts.ops = find_offlet(task);
	if (!parts.ops)
		return refuse(why, -ENOENT,
			      "no module offers an offlet named %s for this CPU; load its module",
			      config->offlet);
	if (HYPLET_IS_ONLINE(config->trigger) && (task->outside_offlet || parts.ops->poll))
		return refuse(why, -EINVAL, "the %s offlet needs a held core", config->offlet);
	err = job_init(&task->job, &task->snapshot, &parts);
	if (err)
		return refuse(why, err < 0 ? err : -EINVAL,
			      "the %s offlet refuses these lines or settings", parts.ops->name);
	return columns_check(&task->snapshot.values, config->offlet, why);
}

static int claim_resources(struct task *task, struct task *earlier, char *why)
{
	const struct hyplet_config *config = &task->config;
	struct job *job = &task->job;
	int err;

	if (task->trigger->claim) {
		err = task->trigger->claim(task, why);
		if (err)
			return err;
	}
	err = lines_claim(&task->lines, config, &job->io, earlier ? &earlier->lines : NULL, why);
	if (err)
		return err;
	if (config->flags & HYPLET_TASK_ANY_DRIVER)
		checked_reads_install(job);
	debounce_install(job, config, &timebase);
	return 0;
}

struct task *task_create(const struct hyplet_config *config, char *why)
{
	static u32 last_id;
	struct task *task, *earlier = task_find_named(config->name);
	int err;

	if (earlier) {
		err = rerun_check(earlier, config, why);
		if (err)
			return ERR_PTR(err);
	}
	err = make_room(earlier, why);
	if (err)
		return ERR_PTR(err);
	task = memory_alloc(sizeof(*task));
	if (!task)
		return ERR_PTR(-ENOMEM);
	kref_init(&task->refs);
	atomic_set(&task->halt, TASK_NOT_HALTED);
	mutex_init(&task->order_lock);
	mutex_init(&task->memory_lock);
	init_waitqueue_head(&task->wait);
	INIT_LIST_HEAD(&task->link);
	INIT_LIST_HEAD(&task->running_link);
	task->id = ++last_id;
	task->config = *config;
	task->trigger = triggers[config->trigger];

	err = set_up_job(task, why);
	if (!err)
		err = claim_resources(task, earlier, why);
	if (err) {
		task_release_resources(task);
		task_put(task);
		return ERR_PTR(err);
	}
	if (earlier)
		rerun_begin(task, earlier);
	__module_get(THIS_MODULE);
	list_add_tail(&task->link, &tasks);
	notify_state_change();
	return task;
}

/* The outputs of a dead process's task wait for no lock, so this doesn't wait for the monitor. */
static void owner_exited(struct owner *owner)
{
	task_halt(container_of(owner, struct task, owner), HYPLET_PROCESS_GONE);
}

int task_bind_to_caller(struct task *task)
{
	return owner_bind(&task->owner, owner_exited);
}

int task_start(struct task *task, struct hyplet_start *start)
{
	int err;

	if (task->state != HYPLET_STARTING || task_is_halted(task))
		return refuse(start->why, -EALREADY,
			      "the task has been started or stopped already");
	if (task->job.has_hyplet && !task->image)
		return refuse(start->why, -ENOEXEC, "the task's hyplet has not been sealed");
	err = task_bind_to_caller(task);
	if (err)
		return err;
	job_limit(&task->job, start, &timebase);
	err = lines_configure_borrowed(&task->lines, task->config.name, start->why);
	if (err)
		return err;
	err = task->trigger->start(task, start->why);
	if (err)
		return err;
	rerun_commit(task);
	task->pid = task_tgid_nr(current);
	WRITE_ONCE(task->state, HYPLET_RUNNING);
	running_add(task);
	notify_state_change();
	return 0;
}
