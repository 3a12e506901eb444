// SPDX-License-Identifier: MIT
/* The operations on a task, or a part of a circuit, that runs on threads of its own process. */
#include <fcntl.h>

#include "tasks/tasks.h"

/* A thread is timed by Linux's clock, which counts nanoseconds. */
static json_t *make_report(const struct hyplet_status *status)
{
	return report_task(status, RUNTIME_THREAD, &machine, NSEC_PER_SEC);
}

/* A member of an earlier run is still listed for a moment after its head has been replaced. */
static int find_thread(const struct task *task, const struct thread **ret)
{
	const struct thread *thread = task_head(task)->thread;

	if (!thread || task->part >= thread->part_count ||
	    strcmp(thread->parts[task->part].name, task->name) != 0)
		return fail(-ESRCH, "task %s is just being replaced; try again", task->name);
	*ret = thread;
	return 0;
}

static int read_status(const struct task *task, struct hyplet_status *status)
{
	const struct thread *thread = NULL;
	int err = find_thread(task, &thread);

	if (err)
		return err;
	return thread_status(thread, task->part, status);
}

static int read_trace(const struct task *task, enum hyplet_trace_choice choice,
		      struct hyplet_trace *trace)
{
	const struct thread *thread = NULL;
	int err = find_thread(task, &thread);

	if (err)
		return err;
	return thread_trace(thread, task->part, choice, trace);
}

static int set_params(const struct task *task, const struct hyplet_set *set)
{
	return thread_set(task->thread, set);
}

static int set_circuit(const struct task *head, const struct hyplet_set_circuit *set)
{
	return thread_set(head->thread, set->parts);
}

static int clear_stats(const struct task *task)
{
	const struct thread *thread = NULL;
	int err = find_thread(task, &thread);

	if (err)
		return err;
	return thread_clear_stats(thread, task->part);
}

/*
 * The memory is opened again, and not duplicated, so that the watcher's descriptor is read-only and
 * has a position of its own. That tells the watcher where this part's rings are.
 */
static int watch(const struct task *task)
{
	const struct thread *thread = NULL;
	int err = find_thread(task, &thread);
	auto_close int fd = -1;
	char path[32];

	if (err)
		return err;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", thread->link.memory);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0 || lseek(fd, thread_memory_offset(task->part), SEEK_SET) < 0)
		return fail(-EIO, "can't open the task's rings: %m");
	return take_fd(&fd);
}

static int open_feed(const struct task *task)
{
	const struct thread *thread = NULL;
	int err = find_thread(task, &thread);

	if (err)
		return err;
	return thread_open_feed(thread, task->part);
}

static int connect_client(const struct task *task, int fds[CONNECTION_FDS])
{
	int memory = watch(task);

	if (memory < 0)
		return memory;
	fds[CONNECTION_MEMORY] = memory;
	return thread_connect(task_head(task)->thread, task->part, fds);
}

static int stop(const struct task *task)
{
	return thread_stop(task->thread);
}

static bool holds_outputs(const struct task *task, const struct hyplet_config *config)
{
	return thread_holds_outputs(task->thread);
}

static void release_outputs(const struct task *task)
{
	thread_release_outputs(task->thread);
}

const struct task_ops thread_task_ops = {
	.status = read_status,
	.report = make_report,
	.trace = read_trace,
	.set = set_params,
	.set_circuit = set_circuit,
	.clear_stats = clear_stats,
	.watch = watch,
	.open_feed = open_feed,
	.connect = connect_client,
	.stop = stop,
	.holds_outputs = holds_outputs,
	.release_outputs = release_outputs,
};
