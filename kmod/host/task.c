// SPDX-License-Identifier: GPL-2.0-only
/* A task's life, from its making to the record that outlasts it. */
#include "task.h"

#include <linux/module.h>

#include "engine/stats.h"
#include "monitor.h"
#include "support/support.h"

/* Of tasks that ended cleanly; one that failed stays until it is reset. */
#define KEPT_RECORDS 32

LIST_HEAD(tasks);

static const struct trigger *const triggers[HYPLET_TRIGGERS] = {
	[HYPLET_ON_PERIOD] = &trigger_held,	    [HYPLET_ON_FREE_RUN] = &trigger_held,
	[HYPLET_ON_ROUTED_IRQ] = &trigger_routed,   [HYPLET_ON_MAILBOX] = &trigger_mailbox,
	[HYPLET_ON_EDGE] = &trigger_edge,	    [HYPLET_ON_HRTIMER] = &trigger_hrtimer,
	[HYPLET_ON_LINUX_IRQ] = &trigger_linux_irq, [HYPLET_ON_CALL] = &trigger_call,
};

struct task *task_find(u32 id)
{
	struct task *task;

	list_for_each_entry(task, &tasks, link)
		if (task->id == id)
			return task;
	return NULL;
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

/* Everything but the lines and the record. Mappings of the rings keep their pages. */
static void release_resources(struct task *task)
{
	if (task->trigger->release)
		task->trigger->release(task);
	image_free(task->image);
	task->image = NULL;
	registry_put(task->outside_offlet);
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
	monitor_changed();
	return 0;
}

/* Finds the earlier run of the same name, and makes room for one more record. */
static int find_predecessor(const char *name, struct task **predecessor, char *why)
{
	struct task *task, *oldest = NULL;
	unsigned int all = 0, stopped = 0;

	list_for_each_entry(task, &tasks, link) {
		if (!strcmp(task->config.name, name)) {
			*predecessor = task;
			continue;
		}
		all++;
		if (task->state == HYPLET_STOPPED && !stopped++)
			oldest = task;
	}
	if (*predecessor && task_is_live(*predecessor))
		return refuse(why, -EEXIST,
			      "a task named %s is already running; stop it, or rename this one",
			      name);
	if (*predecessor && (*predecessor)->abandoned)
		return refuse(why, -EBUSY, "task %s was lost with its core; reboot", name);
	if (stopped >= KEPT_RECORDS || (oldest && all >= HYPLET_MAX_TASKS))
		return task_forget(oldest);
	if (all >= HYPLET_MAX_TASKS)
		return refuse(why, -ENOSPC, "there are %u tasks already; reset some failed ones",
			      all);
	return 0;
}

static int find_offlet(struct task *task, const struct offlet_ops **ops, char *why)
{
	const struct hyplet_config *config = &task->config;

	*ops = task->trigger->offlet ?: offlet_builtin(config->offlet);
	if (!*ops)
		*ops = task->outside_offlet = registry_get(config->offlet, config->cpu);
	if (!*ops)
		return refuse(why, -ENOENT,
			      "no module offers an offlet named %s for this CPU; load its module",
			      config->offlet);
	if (HYPLET_IS_ONLINE(config->trigger) && (task->outside_offlet || (*ops)->poll))
		return refuse(why, -EINVAL, "the %s offlet needs a held core", config->offlet);
	return 0;
}

static int furnish(struct task *task, struct task *predecessor, char *why)
{
	const struct hyplet_config *config = &task->config;
	struct job *job = &task->job;
	const struct offlet_ops *ops;
	int err;

	job->stats = memory_alloc(sizeof(*job->stats));
	task->shared = job->shared = memory_alloc_mappable(sizeof(*job->shared));
	if (!job->stats || !job->shared)
		return -ENOMEM;
	stats_clear(job->stats);
	job->shared->clock = timebase.clock;
	job->shared->counter_hz = arch_counter_hz();
	job->shared->id = task->id;
	job->shared->budget_ns = config->budget_ns;

	err = find_offlet(task, &ops, why);
	if (err)
		return err;
	err = job_init(job, config, ops, &timebase);
	if (err)
		return refuse(why, err < 0 ? err : -EINVAL,
			      "the %s offlet refuses these lines or settings", ops->name);
	if (!job->has_hyplet)
		job_columns(config, ops, &task->values);
	job->columns = task->values.count;

	err = task->trigger->claim ? task->trigger->claim(task, why) : 0;
	return err   ?:
		       lines_claim(&task->lines, config, &job->io,
				   predecessor ? &predecessor->lines : NULL, why);
}

static void inherit(struct task *task, struct task *predecessor)
{
	task->inherited = predecessor->state == HYPLET_FAILED;
	task->job.counters.runaways = predecessor->job.counters.runaways;
	task->job.counters.faults = predecessor->job.counters.faults;
	task->shared->mishaps = job_mishaps(&task->job);
	if (predecessor->job.fault.reason < HYPLET_TOO_LATE) {
		task->job.fault = predecessor->job.fault;
		task->place = predecessor->place;
		task->place_time_ns = predecessor->place_time_ns;
	}
	task_forget(predecessor);
}

struct task *task_create(const struct hyplet_config *config, char *why)
{
	static u32 last_id;
	struct task *task, *predecessor = NULL;
	int err;

	err = find_predecessor(config->name, &predecessor, why);
	if (err)
		return ERR_PTR(err);
	task = memory_alloc(sizeof(*task));
	if (!task)
		return ERR_PTR(-ENOMEM);
	kref_init(&task->refs);
	mutex_init(&task->memory_lock);
	init_waitqueue_head(&task->wait);
	INIT_LIST_HEAD(&task->watch_link);
	task->id = ++last_id;
	task->config = *config;
	task->trigger = triggers[config->trigger];

	err = furnish(task, predecessor, why);
	if (err) {
		release_resources(task);
		task_put(task);
		return ERR_PTR(err);
	}
	if (predecessor)
		inherit(task, predecessor);
	__module_get(THIS_MODULE);
	list_add_tail(&task->link, &tasks);
	monitor_changed();
	return task;
}

int task_start(struct task *task, struct hyplet_start *start)
{
	int err;

	if (task->state != HYPLET_STARTING)
		return refuse(start->why, -EALREADY,
			      "the task has been started or stopped already");
	if (task->job.has_hyplet && !task->image)
		return refuse(start->why, -ENOEXEC, "the task's hyplet has not been sealed");
	err = owner_bind(&task->owner);
	if (err)
		return err;
	job_limit(&task->job, start, &timebase);
	err = task->trigger->start(task, start->why);
	if (err)
		return err;
	task->pid = task_tgid_nr(current);
	task->state = HYPLET_RUNNING;
	monitor_watch(task);
	monitor_changed();
	return 0;
}

/* A program that exits leaves nothing to reset, unless it drove outputs. */
static bool is_failure(const struct task *task, enum hyplet_reason reason)
{
	if (reason == HYPLET_PROCESS_GONE && !task->config.output_count)
		return task->state == HYPLET_RUNNING &&
		       !(task->config.flags & HYPLET_TASK_EMBEDDED);
	return reason != HYPLET_OK;
}

/* The one order: detach, the core acknowledges, outputs go safe, the TLB is flushed, pages go. */
void task_end(struct task *task, enum hyplet_reason reason)
{
	bool started = task->state == HYPLET_RUNNING;
	struct job *job = &task->job;
	bool had_ended;

	if (!task_is_live(task))
		return;
	had_ended = job_has_ended(job);
	if (started && task->trigger->stop(task)) {
		task->abandoned = true;
		reason = HYPLET_CORE_LOST;
	}
	job_make_safe(job);
	monitor_unwatch(task);
	task_sample(task);

	if (!job->failed && !had_ended && is_failure(task, reason)) {
		job_blame(job, &(struct hyplet_fault){ reason, ktime_get_raw_ns() });
		job->failed = true;
	}
	task->state = job->failed || (task->inherited && !started) ? HYPLET_FAILED : HYPLET_STOPPED;
	task->ended_ns = ktime_get_raw_ns();
	owner_unbind(&task->owner);
	monitor_tell(task);
	monitor_changed();
	if (task->abandoned)
		return;

	release_resources(task);
	/* A board may let a released line float, so after a failure the outputs stay driven. */
	if (task->state == HYPLET_FAILED)
		lines_keep_only_outputs(&task->lines);
	else
		lines_release(&task->lines);
	module_put(THIS_MODULE);
}

void tasks_exit(void)
{
	while (!list_empty(&tasks))
		task_forget(list_first_entry(&tasks, struct task, link));
}
