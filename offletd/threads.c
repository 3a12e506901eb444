// SPDX-License-Identifier: MIT
/* Tasks of the thread runtime. Their memory is read, never mapped, so it can't fault the daemon. */
#include <fcntl.h>
#include <sys/socket.h>

#include "include/freestanding.h"
#include "module.h"
#include "tasks.h"

#define MOST_THREAD_TASKS 64

struct thread {
	int socket; /* -1 once its process has gone */
	int memory;
	sd_event_source *watch;
	char name[HYPLET_NAME_SIZE];
	struct hyplet_counters earlier;
	struct hyplet_status last;
};

static bool read_at(const struct thread *thread, void *to, size_t size, off_t offset)
{
	/* Pairs with the barrier and the release in publish(): the three reads keep their order. */
	smp_rmb();
	return pread(thread->memory, to, size, offset) == (ssize_t)size;
}

int thread_status(const struct thread *thread, struct hyplet_status *status)
{
	const off_t version_at = offsetof(struct thread_memory, version);
	__u64 before = 0, after = 1;

	*status = thread->last;
	for (int tries = 0; thread->socket >= 0 && tries < 8 && (before != after || before % 2);
	     tries++)
		if (!read_at(thread, &before, sizeof(before), version_at) ||
		    !read_at(thread, status, sizeof(*status),
			     offsetof(struct thread_memory, status)) ||
		    !read_at(thread, &after, sizeof(after), version_at))
			return fail(
				-EINVAL,
				"a thread task's memory is not valid; use the same version of offletctl and offletd");
	if (thread->socket < 0)
		return 0;
	if (*thread->name)
		COPY_TEXT(status->config.name, thread->name);
	status->id = 0;
	status->state %= HYPLET_FAILED + 1;
	status->counters.runaways += thread->earlier.runaways;
	status->counters.faults += thread->earlier.faults;
	if (!status->fault.reason) {
		status->fault = thread->last.fault;
		status->place = thread->last.place;
	}
	return 0;
}

int thread_order(const struct thread *thread, const struct thread_order *order)
{
	if (send(thread->socket, order, sizeof(*order), MSG_DONTWAIT | MSG_NOSIGNAL) < 0)
		return fail(-EIO, "the process of task %s doesn't listen: %m; kill it",
			    thread->name);
	return 0;
}

int thread_watch(const struct thread *thread)
{
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", thread->memory);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	return fd < 0 ? fail(-EIO, "can't open the task's rings: %m") : fd;
}

static void hang_up(struct thread *thread)
{
	thread->watch = sd_event_source_disable_unref(thread->watch);
	close_p(&thread->socket);
	close_p(&thread->memory);
	thread->socket = thread->memory = -1;
}

void thread_free(struct thread *thread)
{
	if (thread)
		hang_up(thread);
	free(thread);
}

DEFINE_CLEANUP(struct thread *, thread_free)

static int on_hangup(sd_event_source *source, int fd, uint32_t events, void *data)
{
	static struct hyplet_status status;
	struct thread *thread = data;

	if (!thread_status(thread, &status))
		thread->last = status;
	COPY_TEXT(thread->last.config.name, thread->name);
	hang_up(thread);
	if (thread->last.state <= HYPLET_RUNNING) {
		thread->last.state = HYPLET_FAILED;
		thread->last.ended_ns = clock_ns(CLOCK_MONOTONIC_RAW);
		thread->last.fault =
			(struct hyplet_fault){ HYPLET_PROCESS_GONE, thread->last.ended_ns };
		thread->last.place = (struct hyplet_place){};
	}
	task_note(&thread->last, thread);
	return 0;
}

static int make_room(void)
{
	struct task *stopped = NULL;
	size_t count = 0;

	for (struct task *task = tasks; task; task = task->next) {
		count += !!task->thread;
		if (task->thread && task->state == HYPLET_STOPPED)
			stopped = task;
	}
	if (count < MOST_THREAD_TASKS)
		return 0;
	return stopped ? task_reset(stopped) :
			 fail(-ENOSPC, "there are %zu thread tasks already; reset some failed ones",
			      count);
}

/* Counts and the last fault carry over from an earlier run, whichever runtime it had. */
static int succeed(struct thread *thread, struct task *earlier)
{
	int err = task_check_name(earlier->name);

	if (err)
		return err;
	err = task_status(earlier, &thread->last);
	thread->earlier = thread->last.counters;
	if (thread->last.fault.reason >= HYPLET_TOO_LATE)
		thread->last.fault.reason = HYPLET_OK;
	return err ?: earlier->thread ? 0 : task_reset(earlier);
}

int thread_register(sd_event *event, int socket, int memory)
{
	static struct hyplet_status status;
	struct thread *thread cleanup(thread_free_p) = calloc(1, sizeof(*thread));
	int err;

	if (!thread)
		return fail_memory();
	thread->socket = fcntl(socket, F_DUPFD_CLOEXEC, 3);
	thread->memory = fcntl(memory, F_DUPFD_CLOEXEC, 3);
	/* Only a memfd has seals. Any other file might be slow, or one that the caller may not
	 * read. */
	if (thread->socket < 0 || fcntl(thread->memory, F_GET_SEALS) < 0)
		return fail(-EINVAL, "a thread task needs a socket and a memfd");
	err = thread_status(thread, &status);
	if (err)
		return err;
	status.config.name[HYPLET_NAME_SIZE - 1] = '\0';
	taskfile_plain_name(status.config.name, thread->name);
	err = task_find(thread->name) ? succeed(thread, task_find(thread->name)) : make_room();
	err = err ?: thread_status(thread, &status);
	if (err)
		return err;
	if (sd_event_add_io(event, &thread->watch, thread->socket, EPOLLRDHUP, on_hangup, thread) <
	    0)
		return fail(-EINVAL, "a thread task needs a socket and a memfd");
	if (!task_note(&status, thread))
		return fail_memory();
	thread = NULL;
	return 0;
}
