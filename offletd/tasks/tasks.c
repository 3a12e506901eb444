// SPDX-License-Identifier: MIT
/* Keeps the list of tasks, and passes each order to the operations of its task's runtime. */
#include "tasks.h"

#include <fcntl.h>

#include "common/report/param_store.h"
#include "module/module.h"

struct task *tasks;
struct machine machine;

static void (*announce)(struct task *task, enum task_event event);

void tasks_init(void (*function)(struct task *task, enum task_event event))
{
	announce = function;
	machine_read(&machine, "");
}

struct task *task_find(const char *name)
{
	struct task *task = tasks;

	while (task && strcmp(task->name, name) != 0)
		task = task->next;
	return task;
}

/* A member's name is its head's, a colon and its own. */
static bool is_member_of(const struct task *task, const struct task *head)
{
	size_t length = strlen(head->name);

	return task->part && !strncmp(task->name, head->name, length) && task->name[length] == ':';
}

bool task_is_head(const struct task *task)
{
	return task->part_count > 1 && task->part == 0;
}

const char *task_short_name(const struct task *task)
{
	const char *colon = strchr(task->name, ':');

	return colon ? colon + 1 : task->name;
}

struct task *task_head(const struct task *task)
{
	for (struct task *head = tasks; task->part && head; head = head->next)
		if (is_member_of(task, head))
			return head;
	return (struct task *)task;
}

int task_parts(const struct task *task, struct task *parts[HYPLET_MAX_PARTS])
{
	struct task *head = task_head(task);

	for (unsigned int part = 0; part < HYPLET_MAX_PARTS; part++)
		parts[part] = NULL;
	parts[head->part] = head;
	for (struct task *member = tasks; head->part_count > 1 && member; member = member->next)
		if (is_member_of(member, head))
			parts[member->part] = member;
	for (unsigned int part = 0; part < head->part_count; part++)
		if (!parts[part])
			return fail(-ESRCH, "circuit %s is just being replaced; try again",
				    head->name);
	return (int)head->part_count;
}

bool task_is_live(const struct task *task)
{
	return task->state == HYPLET_STARTING || task->state == HYPLET_RUNNING;
}

bool task_is_in_module(const struct task *task)
{
	return task->ops == &module_task_ops;
}

bool task_is_in_partition(const struct task *task)
{
	return task->ops == &partition_task_ops;
}

int task_check_linux_may(const struct task *task, const char *action)
{
	if (task_is_in_partition(task))
		return runtime_refuse_for_partition(task->name, action);
	return 0;
}

int task_check_name(const char *name)
{
	const struct task *task = task_find(name);

	if (task && task_is_in_partition(task))
		return fail(
			-EEXIST,
			"the partition has a task named %s, which Linux can't replace; rename this one",
			name);
	if (task && task_is_live(task))
		return fail(-EEXIST,
			    "a task named %s is already running; stop it, or rename this one",
			    name);
	return 0;
}

bool cpu_has_tasks(unsigned int cpu)
{
	for (const struct task *task = tasks; task; task = task->next)
		if (task_is_live(task) && task->cpu == (int)cpu)
			return true;
	return false;
}

static void cut_lifeline(struct lifeline *lifeline)
{
	if (!lifeline->started_ns)
		return;
	close(lifeline->ends[0]);
	close(lifeline->ends[1]);
	lifeline->started_ns = 0;
}

int task_lifeline(struct task *task, uint64_t started_ns)
{
	struct lifeline *lifeline = &task_head(task)->lifeline;

	if (lifeline->started_ns != started_ns) {
		cut_lifeline(lifeline);
		if (pipe2(lifeline->ends, O_CLOEXEC))
			return fail(-EIO, "offletd can't make a pipe: %m");
		lifeline->started_ns = started_ns;
	}
	return lifeline->ends[0];
}

static void task_remove(struct task *task)
{
	struct task **link = &tasks;

	if (task->is_announced)
		announce(task, TASK_REMOVED);
	while (*link && *link != task)
		link = &(*link)->next;
	*link = task->next;
	for (size_t i = 0; i < KEPT_PRINTS; i++)
		free(task->prints[i]);
	cut_lifeline(&task->lifeline);
	thread_free(task->thread);
	thread_free(task->displaced);
	free(task);
}

/* A new task has no operations until record_state() has seen it. */
static struct task *find_or_add(const char *name)
{
	struct task *task = task_find(name), **link = &tasks;

	if (task)
		return task;
	task = calloc(1, sizeof(*task));
	if (!task)
		return NULL;
	COPY_TEXT(task->name, name);
	while (*link && strcmp((*link)->name, name) < 0)
		link = &(*link)->next;
	task->next = *link;
	*link = task;
	return task;
}

/* Records what every kind of task has in its status. Call tasks_announce_news() afterwards. */
static void record_state(struct task *task, const struct task_ops *ops,
			 const struct hyplet_status *status)
{
	if (!task->ops || task->state != status->state || task->id != status->id)
		task->has_news = true;
	if (status->state == HYPLET_RUNNING || status->started_ns)
		thread_free(take(task->displaced));
	if (status->state != HYPLET_RUNNING || status->started_ns != task->lifeline.started_ns)
		cut_lifeline(&task->lifeline);
	task->ops = ops;
	task->id = status->id;
	task->state = status->state;
	task->pid = (pid_t)status->pid;
}

static void announce_if_news(struct task *task)
{
	bool was_announced = task->is_announced;

	if (!task->has_news)
		return;
	task->has_news = false;
	task->is_announced = true;
	announce(task, was_announced ? TASK_CHANGED : TASK_ADDED);
}

/*
 * This waits until all parts of a circuit are recorded, since announcing one makes its report.
 * Members go first, so a client that hears of a head finds its members there.
 */
void tasks_announce_news(void)
{
	for (struct task *task = tasks; task; task = task->next)
		if (task->part)
			announce_if_news(task);
	for (struct task *task = tasks; task; task = task->next)
		announce_if_news(task);
}

static bool is_among(const struct task *task, const struct hyplet_status *statuses, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!strcmp(task->name, statuses[i].config.name))
			return true;
	return false;
}

/* Removes those of @head's members that ran in threads, less any that are among @kept. */
static void remove_thread_members(const struct task *head, const struct hyplet_status *kept,
				  size_t kept_count)
{
	for (struct task *task = tasks, *next; task; task = next) {
		next = task->next;
		if (is_member_of(task, head) && !task_is_in_module(task) &&
		    !is_among(task, kept, kept_count))
			task_remove(task);
	}
}

static struct task *update_thread_part(const struct hyplet_status *status, size_t part,
				       size_t part_count)
{
	struct task *task = find_or_add(status->config.name);

	if (!task)
		return NULL;
	task->cpu = -1;
	task->part = part;
	task->part_count = part_count;
	record_state(task, &thread_task_ops, status);
	return task;
}

struct task *task_update_thread(const struct hyplet_status *parts, size_t part_count,
				struct thread *thread)
{
	struct task *head = update_thread_part(&parts[0], 0, part_count);

	if (!head)
		return NULL;
	if (head->thread != thread)
		thread_free(head->thread);
	head->thread = thread;
	remove_thread_members(head, parts, part_count);
	/* With no memory for a member, task_parts() fails but the circuit can still be stopped. */
	for (size_t part = 1; part < part_count; part++)
		update_thread_part(&parts[part], part, part_count);
	tasks_announce_news();
	return head;
}

void task_update_partition(const struct hyplet_status *status, size_t index, size_t part,
			   size_t part_count)
{
	struct task *task = find_or_add(status->config.name);

	if (!task)
		return;
	task->cpu = -1;
	task->partition_index = index;
	task->part = part;
	task->part_count = part_count;
	record_state(task, &partition_task_ops, status);
}

/*
 * A run in the module can still be refused after it is made. So if the task's earlier run was in a
 * thread, and left a failure or held outputs behind, its record is kept until the new run starts.
 */
static void displace_thread(struct task *task)
{
	struct thread *thread = take(task->thread);

	if (!task_is_live(task) && (task->state == HYPLET_FAILED || thread_holds_outputs(thread)))
		task->displaced = thread;
	else
		thread_free(thread);
}

static void update_module_task(const struct hyplet_status *status)
{
	struct task *task = find_or_add(status->config.name);

	if (!task)
		return;
	if (task->thread)
		displace_thread(task);
	task->cpu = status->config.cpu;
	task->part = status->config.circuit.part;
	task->part_count = HYPLET_IN_CIRCUIT(&status->config) ? status->config.circuit.parts : 1;
	record_state(task, &module_task_ops, status);
}

static bool has_ended(__u32 id)
{
	for (const struct task *task = tasks; task; task = task->next)
		if (task->id == id)
			return !task_is_live(task);
	return false;
}

static bool is_listed(const struct hyplet_info *info, __u32 id)
{
	for (__u32 i = 0; i < info->task_count; i++)
		if (info->tasks[i] == id)
			return true;
	return false;
}

static void remove_members(const struct task *head)
{
	for (struct task *task = tasks, *next; task; task = next) {
		next = task->next;
		if (is_member_of(task, head))
			task_remove(task);
	}
}

/* The module's run has ended without starting, so the task is what it was before. */
static void restore_displaced_thread(struct task *task)
{
	struct thread *thread = task->displaced;

	if (module_request(HYPLET_FORGET, &task->id, NULL))
		return;
	task->displaced = NULL;
	remove_members(task);
	task_update_thread(thread->last, thread->part_count, thread);
}

/* The module has forgotten it, or a run in the module has taken the place of its head. */
static bool is_gone(const struct task *task, const struct hyplet_info *info)
{
	if (task_is_in_module(task))
		return !is_listed(info, task->id);
	if (task_is_in_partition(task))
		return false;
	return task->part && !task_head(task)->thread;
}

void tasks_sync(const struct hyplet_info *info)
{
	static struct hyplet_status status;

	/* A status is large, and that of a task which has ended has nothing new to tell. */
	for (__u32 i = 0; i < info->task_count; i++)
		if (!has_ended(info->tasks[i]) && !module_status(info->tasks[i], &status))
			update_module_task(&status);
	for (struct task *task = tasks, *next; task; task = next) {
		next = task->next;
		if (is_gone(task, info))
			task_remove(task);
	}
	tasks_announce_news();
	for (struct task *task = tasks; task; task = task->next)
		if (task->displaced && !task_is_live(task))
			restore_displaced_thread(task);
}

int task_status(const struct task *task, struct hyplet_status *status)
{
	return task->ops->status(task, status);
}

static int report_part(const struct task *task, json_t **ret)
{
	static struct hyplet_status status;
	int err = task_status(task, &status);

	if (err)
		return err;
	*ret = task->ops->report(&status);
	if (!*ret)
		return fail_memory();
	return 0;
}

static int report_whole_circuit(const struct task *head, json_t **ret)
{
	struct task *parts[HYPLET_MAX_PARTS];
	auto_json json_t *reports = NULL;
	int count = task_parts(head, parts);

	if (count < 0)
		return count;
	reports = json_array();
	for (int part = 0; part < count; part++) {
		json_t *report;
		int err = report_part(parts[part], &report);

		if (err)
			return err;
		if (json_array_append_new(reports, report))
			return fail_memory();
	}
	*ret = report_circuit(reports);
	if (!*ret)
		return fail_memory();
	return 0;
}

int task_report(const struct task *task, json_t **ret)
{
	int err = task_is_head(task) ? report_whole_circuit(task, ret) : report_part(task, ret);

	/* Any values that are saved under its name are those of a namesake in Linux. */
	if (!err && !task_is_in_partition(task))
		param_store_add_to_report(*ret);
	return err;
}

int task_fail_not_running(const struct task *task)
{
	if (task_is_in_partition(task))
		return fail(
			-ESRCH,
			"task %s is not running, and only a reset of the board starts it; see `offletctl status %s`",
			task->name, task->name);
	return fail(-ESRCH, "task %s is not running; start it first", task->name);
}

int task_stop(struct task *task)
{
	const struct task *head = task_head(task);
	int err = task_check_linux_may(head, "stop it");

	if (err || !task_is_live(head))
		return err;
	return head->ops->stop(head);
}

int task_reset(struct task *task)
{
	struct task *head = task_head(task);
	int err = task_check_linux_may(head, "reset it");

	if (err)
		return err;
	if (task_is_live(head))
		return fail(-EBUSY,
			    "task %s is running, so there is no failure to clear; stop it first",
			    head->name);
	if (head->ops->forget)
		err = head->ops->forget(head);
	if (err)
		return err;
	remove_members(head);
	task_remove(head);
	return 0;
}

int task_check_settable(const struct task *task)
{
	if (!task->ops->check_settable)
		return 0;
	return task->ops->check_settable();
}

int task_set(struct task *task, const struct hyplet_set_circuit *set)
{
	const struct task *head = task_head(task);

	if (head->state != HYPLET_RUNNING)
		return task_fail_not_running(head);
	if (head->part_count == 1)
		return head->ops->set(head, &set->parts[0]);
	return head->ops->set_circuit(head, set);
}

int task_clear_stats(struct task *task)
{
	int err;

	if (!task_is_live(task))
		return task_fail_not_running(task);
	err = task->ops->clear_stats(task);
	for (const struct task *member = tasks; !err && member; member = member->next)
		if (is_member_of(member, task))
			err = member->ops->clear_stats(member);
	return err;
}

int task_watch(struct task *task)
{
	if (!task_is_live(task))
		return task_fail_not_running(task);
	return task->ops->watch(task);
}

const char *task_add_print(struct task *task, const char *line)
{
	char **slot = &task->prints[task->print_count++ % KEPT_PRINTS];

	free(*slot);
	*slot = strdup(text_plain(line).s);
	return *slot;
}
