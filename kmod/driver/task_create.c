// SPDX-License-Identifier: GPL-2.0-only
#include "task_create.h"

#include <linux/module.h>

#include "config_check.h"
#include "driver/controllers/controllers.h"
#include "driver/triggers/all.h"
#include "driver/triggers/held_core.h"
#include "notify.h"
#include "raw_clock.h"
#include "registry.h"
#include "rerun.h"
#include "support/support.h"

/* Of tasks that ended cleanly; one that failed stays until it is reset. */
#define KEPT_RECORDS 32

static const struct trigger *const triggers[HYPLET_TRIGGERS] = {
	[HYPLET_ON_PERIOD] = &trigger_held,	    [HYPLET_ON_FREE_RUN] = &trigger_held,
	[HYPLET_ON_ROUTED_IRQ] = &trigger_routed,   [HYPLET_ON_MAILBOX] = &trigger_mailbox,
	[HYPLET_ON_EDGE] = &trigger_edge,	    [HYPLET_ON_HRTIMER] = &trigger_hrtimer,
	[HYPLET_ON_LINUX_IRQ] = &trigger_linux_irq, [HYPLET_ON_CALL] = &trigger_call,
};

/* Make room for the records of a new run, which takes the place of @earlier if there is one. */
static int make_room(const struct task *earlier, unsigned int parts, char *why)
{
	for (;;) {
		struct task *head, *oldest = NULL;
		unsigned int all = 0, stopped = 0;
		int err;

		list_for_each_entry(head, &heads, head_link) {
			if (head == earlier || head->hidden)
				continue;
			all += head->part_count;
			if (head->state != HYPLET_STOPPED || task_holds_outputs(head))
				continue;
			stopped++;
			if (!oldest)
				oldest = head;
		}
		if (stopped < KEPT_RECORDS && all + parts <= HYPLET_MAX_TASKS)
			return 0;
		if (!oldest)
			return refuse(why, -ENOSPC,
				      "there are %u tasks already; reset some failed ones", all);
		err = task_forget(oldest);
		if (err)
			return err;
	}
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

static void list_lines(struct lines_list *list, struct task *head)
{
	struct task *part;

	list->count = 0;
	if (!head)
		return;
	for_each_part(part, head)
		list->at[list->count++] = &part->lines;
}

/* Admission has counted the banks that user space expected, and a chip may not have given them. */
static int take_banks(struct task *task, char *why)
{
	u64 expected_cost = task->job.step_cost;

	line_banks_install(&task->banks, &task->job, &task->config);
	job_count_costs(&task->job, &task->snapshot, &task->config, &timebase);
	if (task->job.step_cost > expected_cost && !HYPLET_IS_ONLINE(task->config.trigger))
		return held_admit(task, why);
	return 0;
}

static int claim_resources(struct task *task, struct task *earlier, char *why)
{
	const struct hyplet_config *config = &task->config;
	struct job *job = &task->job;
	struct line_holders holders;
	int err;

	if (task->trigger->claim) {
		err = task->trigger->claim(task, why);
		if (err)
			return err;
	}
	err = controller_claim(task, earlier, why);
	if (err)
		return err;
	list_lines(&holders.earlier, earlier);
	list_lines(&holders.siblings, HYPLET_IN_CIRCUIT(config) ? task->head : NULL);
	err = lines_claim(&task->lines, config, &job->io, &holders, why);
	if (!err)
		err = take_banks(task, why);
	/* A circuit's lines stay as they are until every member is known to be able to start. */
	if (!err && !HYPLET_IN_CIRCUIT(config))
		err = lines_configure(&task->lines, REQUESTED_LINES, config->name, why);
	if (err)
		return err;
	if (config->flags & HYPLET_TASK_ANY_DRIVER)
		checked_reads_install(job);
	debounce_install(job, config, &timebase);
	return 0;
}

/* With @head NULL, the new task is a head. It is on the lists, so that admission counts it. */
static struct task *add_part(struct task *head, const struct hyplet_config *config)
{
	static u32 last_id;
	struct task *task = memory_alloc(sizeof(*task));

	if (!task)
		return NULL;
	if (!head) {
		head = task;
		kref_init(&head->refs);
		list_add_tail(&head->head_link, &heads);
	}
	head->parts[head->part_count++] = task;
	task->head = head;
	atomic_set(&task->halt, TASK_NOT_HALTED);
	mutex_init(&task->order_lock);
	mutex_init(&task->memory_lock);
	init_waitqueue_head(&task->wait);
	INIT_LIST_HEAD(&task->running_link);
	task->id = ++last_id;
	task->config = *config;
	task->trigger = triggers[config->trigger];
	list_add_tail(&task->link, &tasks);
	return task;
}

static void discard(struct task *head)
{
	struct task *part;

	for_each_part(part, head) {
		lines_return_borrowed(&part->lines);
		task_release_resources(part);
		part->state = HYPLET_STOPPED;
	}
	task_forget(head);
}

static int check_names(const struct task_request *request, const struct task *earlier, char *why)
{
	for (unsigned int i = 0; i < request->part_count; i++) {
		const struct task *namesake = task_find_named(request->configs[i].name);

		if (namesake && namesake->head != earlier)
			return refuse(why, -EEXIST, "there is a task named %s already; reset it",
				      namesake->config.name);
	}
	if (earlier)
		return rerun_check(earlier, &request->configs[0], why);
	return 0;
}

static int make_parts(struct task *head, struct task *earlier, struct task_request *request,
		      char *why)
{
	int err = set_up_job(head, why);

	for (unsigned int i = 1; !err && i < request->part_count; i++) {
		struct task *member = add_part(head, &request->configs[i]);

		request->culprit = i;
		err = member ? set_up_job(member, why) : -ENOMEM;
	}
	/* The head comes last, so that a refusal is about a member if it can be. */
	for (unsigned int i = 1; !err && i <= request->part_count; i++) {
		request->culprit = i % request->part_count;
		err = claim_resources(head->parts[request->culprit], earlier, why);
	}
	return err;
}

struct task *task_create(struct task_request *request, char *why)
{
	struct task *head, *earlier = task_find_named(request->configs[0].name);
	int err;

	err = check_names(request, earlier, why);
	if (!err)
		err = make_room(earlier, request->part_count, why);
	if (err)
		return ERR_PTR(err);
	head = add_part(NULL, &request->configs[0]);
	if (!head)
		return ERR_PTR(-ENOMEM);
	err = make_parts(head, earlier, request, why);
	if (err) {
		discard(head);
		return ERR_PTR(err);
	}
	if (earlier)
		rerun_begin(head, earlier);
	__module_get(THIS_MODULE);
	notify_state_change();
	return head;
}
