// SPDX-License-Identifier: MIT
/* The operations on a task that runs in a thread of its own process. */
#include <fcntl.h>

#include "tasks/tasks.h"

/* A thread is timed by Linux's clock, which counts nanoseconds. */
static uint64_t counter_hz(void)
{
	return NSEC_PER_SEC;
}

static int read_status(const struct task *task, struct hyplet_status *status)
{
	return thread_status(task->thread, status);
}

static int set_params(const struct task *task, const struct hyplet_set *set)
{
	return thread_order(task->thread, THREAD_SET, set);
}

static int clear_stats(const struct task *task)
{
	return thread_order(task->thread, THREAD_CLEAR_STATS, &(struct hyplet_set){});
}

/* The memory is opened again, and not duplicated, so that the watcher's descriptor is read-only. */
static int watch(const struct task *task)
{
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", task->thread->link.memory);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return fail(-EIO, "can't open the task's rings: %m");
	return fd;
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
	.runtime = RUNTIME_THREAD,
	.counter_hz = counter_hz,
	.status = read_status,
	.set = set_params,
	.clear_stats = clear_stats,
	.watch = watch,
	.stop = stop,
	.holds_outputs = holds_outputs,
	.release_outputs = release_outputs,
};
