// SPDX-License-Identifier: MIT
#include "tasks.h"

#include "module/module.h"

struct task *tasks;
struct machine machine;

static void (*announce)(struct task *task, enum task_event event);
static uint64_t counter_hz;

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

static struct task *task_add(const char *name)
{
	struct task *task = calloc(1, sizeof(*task)), **link = &tasks;

	if (!task)
		return NULL;
	COPY_TEXT(task->name, name);
	while (*link && strcmp((*link)->name, name) < 0)
		link = &(*link)->next;
	task->next = *link;
	*link = task;
	return task;
}

/* A run in the module can still be refused once it is made. It ends an earlier one by starting. */
static void change_thread(struct task *task, const struct hyplet_status *status,
			  struct thread *thread)
{
	if (task->thread && task->thread != thread) {
		bool matters = task->state == HYPLET_FAILED || thread_holds_outputs(task->thread);

		if (!thread && !task_is_live(task) && matters)
			task->displaced = task->thread;
		else
			thread_free(task->thread);
	}
	task->thread = thread;
	if (status->state == HYPLET_RUNNING || status->started_ns)
		thread_free(take(task->displaced));
}

struct task *task_note(const struct hyplet_status *status, struct thread *thread)
{
	struct task *known = task_find(status->config.name),
		    *task = known ?: task_add(status->config.name);
	bool changed;

	if (!task)
		return NULL;
	changed = task->state != status->state || task->id != status->id;
	change_thread(task, status, thread);
	task->id = thread ? 0 : status->id;
	task->state = status->state;
	task->cpu = thread ? -1 : status->config.cpu;
	task->pid = (pid_t)status->pid;
	if (!known || changed)
		announce(task, known ? TASK_CHANGED : TASK_ADDED);
	return task;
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
static void reinstate_thread(struct task *task)
{
	struct thread *thread = task->displaced;

	if (module_request(HYPLET_FORGET, &task->id, NULL))
		return;
	task->displaced = NULL;
	task_note(&thread->last, thread);
}

void tasks_sync(const struct hyplet_info *info)
{
	static struct hyplet_status status;

	counter_hz = info->counter_hz ?: counter_hz;
	for (__u32 i = 0; i < info->task_count; i++)
		if (!has_ended(info->tasks[i]) && !module_status(info->tasks[i], &status))
			task_note(&status, NULL);
	for (struct task *task = tasks, *next; task; task = next) {
		next = task->next;
		if (!task->thread && !is_listed(info, task->id))
			task_remove(task);
		else if (task->displaced && !task_is_live(task))
			reinstate_thread(task);
	}
}

int task_status(const struct task *task, struct hyplet_status *status)
{
	return task->thread ? thread_status(task->thread, status) : module_status(task->id, status);
}

int task_report(const struct task *task, json_t **ret)
{
	static struct hyplet_status status;
	int err = task_status(task, &status);

	if (err)
		return err;
	*ret = task->thread ? report_task(&status, RUNTIME_THREAD, &machine, NSEC_PER_SEC) :
			      report_task(&status, RUNTIME_OFFLINE, &machine, counter_hz);
	return *ret ? 0 : fail_memory();
}

static int not_running(const struct task *task)
{
	return fail(-ESRCH, "task %s is not running; start it first", task->name);
}

int task_stop(struct task *task)
{
	if (!task_is_live(task))
		return 0;
	if (task->thread)
		return thread_stop(task->thread);
	return module_request(HYPLET_STOP, &task->id, NULL);
}

int task_reset(struct task *task)
{
	int err;

	if (task_is_live(task))
		return fail(-EBUSY,
			    "task %s is running, so there is no failure to clear; stop it first",
			    task->name);
	err = task->thread ? 0 : module_request(HYPLET_FORGET, &task->id, NULL);
	if (err == -EBUSY)
		return fail(
			err,
			"task %s was lost with its core, which may still touch its lines; reboot",
			task->name);
	if (!err)
		task_remove(task);
	return err;
}

int task_set(struct task *task, struct hyplet_set *set)
{
	if (task->state != HYPLET_RUNNING)
		return not_running(task);
	set->id = task->id;
	if (task->thread)
		return thread_order(task->thread, THREAD_SET, set);
	return module_request(HYPLET_SET, set, NULL);
}

int task_clear_stats(struct task *task)
{
	if (!task_is_live(task))
		return not_running(task);
	if (task->thread)
		return thread_order(task->thread, THREAD_CLEAR_STATS, &(struct hyplet_set){});
	return module_request(HYPLET_CLEAR_STATS, &task->id, NULL);
}

int task_watch(struct task *task)
{
	if (!task_is_live(task))
		return not_running(task);
	return task->thread ? thread_watch(task->thread) :
			      module_request(HYPLET_WATCH, &task->id, NULL);
}

const char *task_add_print(struct task *task, const char *line)
{
	char **slot = &task->prints[task->print_count++ % KEPT_PRINTS];

	free(*slot);
	*slot = strdup(text_plain(line).s);
	return *slot;
}
