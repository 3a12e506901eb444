// SPDX-License-Identifier: MIT
/* Keeps the list of tasks, and passes each order to the operations of its task's runtime. */
#include "tasks.h"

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

bool task_is_live(const struct task *task)
{
	return task->state == HYPLET_STARTING || task->state == HYPLET_RUNNING;
}

bool task_is_in_module(const struct task *task)
{
	return task->ops == &module_task_ops;
}

int task_check_name(const char *name)
{
	const struct task *task = task_find(name);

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

static void task_remove(struct task *task)
{
	struct task **link = &tasks;

	announce(task, TASK_REMOVED);
	while (*link && *link != task)
		link = &(*link)->next;
	*link = task->next;
	for (size_t i = 0; i < KEPT_PRINTS; i++)
		free(task->prints[i]);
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

/* Records what every kind of task has in its status, and announces it if it is news. */
static void record_state(struct task *task, const struct task_ops *ops,
			 const struct hyplet_status *status)
{
	bool is_new = !task->ops;
	bool changed = task->state != status->state || task->id != status->id;

	if (status->state == HYPLET_RUNNING || status->started_ns)
		thread_free(take(task->displaced));
	task->ops = ops;
	task->id = status->id;
	task->state = status->state;
	task->pid = (pid_t)status->pid;
	if (is_new)
		announce(task, TASK_ADDED);
	else if (changed)
		announce(task, TASK_CHANGED);
}

struct task *task_update_thread(const struct hyplet_status *status, struct thread *thread)
{
	struct task *task = find_or_add(status->config.name);

	if (!task)
		return NULL;
	if (task->thread != thread)
		thread_free(task->thread);
	task->thread = thread;
	task->cpu = -1;
	record_state(task, &thread_task_ops, status);
	return task;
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

/* The module's run has ended without starting, so the task is what it was before. */
static void restore_displaced_thread(struct task *task)
{
	struct thread *thread = task->displaced;

	if (module_request(HYPLET_FORGET, &task->id, NULL))
		return;
	task->displaced = NULL;
	task_update_thread(&thread->last, thread);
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
		if (task_is_in_module(task) && !is_listed(info, task->id))
			task_remove(task);
		else if (task->displaced && !task_is_live(task))
			restore_displaced_thread(task);
	}
}

int task_status(const struct task *task, struct hyplet_status *status)
{
	return task->ops->status(task, status);
}

int task_report(const struct task *task, json_t **ret)
{
	static struct hyplet_status status;
	int err = task_status(task, &status);

	if (err)
		return err;
	*ret = report_task(&status, task->ops->runtime, &machine, task->ops->counter_hz());
	if (!*ret)
		return fail_memory();
	return 0;
}

static int not_running(const struct task *task)
{
	return fail(-ESRCH, "task %s is not running; start it first", task->name);
}

int task_stop(struct task *task)
{
	if (!task_is_live(task))
		return 0;
	return task->ops->stop(task);
}

int task_reset(struct task *task)
{
	int err = 0;

	if (task_is_live(task))
		return fail(-EBUSY,
			    "task %s is running, so there is no failure to clear; stop it first",
			    task->name);
	if (task->ops->forget)
		err = task->ops->forget(task);
	if (!err)
		task_remove(task);
	return err;
}

int task_check_settable(const struct task *task)
{
	if (!task->ops->check_settable)
		return 0;
	return task->ops->check_settable();
}

int task_set(struct task *task, const struct hyplet_set *set)
{
	if (task->state != HYPLET_RUNNING)
		return not_running(task);
	return task->ops->set(task, set);
}

int task_clear_stats(struct task *task)
{
	if (!task_is_live(task))
		return not_running(task);
	return task->ops->clear_stats(task);
}

int task_watch(struct task *task)
{
	if (!task_is_live(task))
		return not_running(task);
	return task->ops->watch(task);
}

const char *task_add_print(struct task *task, const char *line)
{
	char **slot = &task->prints[task->print_count++ % KEPT_PRINTS];

	free(*slot);
	*slot = strdup(text_plain(line).s);
	return *slot;
}
