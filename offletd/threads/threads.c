// SPDX-License-Identifier: MIT
/* The daemon's record of a thread task. It is made when the task attaches, and goes at reset. */
#include <fcntl.h>
#include <sys/param.h>

#include "common/task/task_name.h"
#include "thread_rerun.h"

#define MOST_THREAD_TASKS 64

int thread_status(const struct thread *thread, struct hyplet_status *status)
{
	int err;

	if (thread->link.memory < 0) {
		*status = thread->last;
		return 0;
	}
	err = thread_memory_read(&thread->link, status);
	if (err)
		return err;
	COPY_TEXT(status->config.name, thread->name);
	for (size_t i = 0; i < report_counter_count; i++)
		counter_add(&report_counters[i], status, thread->inherited[i]);
	if (!status->fault.reason) {
		status->fault = thread->last.fault;
		status->place = thread->last.place;
	}
	return 0;
}

bool thread_holds_outputs(const struct thread *thread)
{
	return thread && locker_holds_outputs(thread->link.locker);
}

static void close_socket_and_memory(struct thread *thread)
{
	thread->watch = sd_event_source_disable_unref(thread->watch);
	close_p(&thread->link.socket);
	close_p(&thread->link.memory);
	thread->link.socket = thread->link.memory = -1;
}

/* Frees the record but leaves the locker full, since a refused task's outputs are still its own. */
static void thread_discard(struct thread *thread)
{
	close_socket_and_memory(thread);
	close_p(&thread->link.locker);
	free(thread);
}

DEFINE_CLEANUP(struct thread *, thread_discard)

void thread_release_outputs(struct thread *thread)
{
	locker_empty(thread->link.locker);
	thread_store_remove(thread->store_key);
	thread->store_key = 0;
}

void thread_free(struct thread *thread)
{
	if (!thread)
		return;
	/* The guard takes the outputs as it goes, so a task that still runs must learn of that. */
	if (thread->guard)
		thread_memory_mark_stopped(&thread->link);
	guard_finish(thread->guard);
	thread_release_outputs(thread);
	thread_discard(thread);
}

static void mark_failed(struct hyplet_status *status, enum hyplet_reason reason)
{
	status->state = HYPLET_FAILED;
	status->fault = (struct hyplet_fault){ .reason = reason, .time_ns = status->ended_ns };
	status->place = (struct hyplet_place){};
}

/* The process died or froze before it could say how the task ended, so the daemon decides. */
static void record_unreported_end(struct thread *thread, bool is_safe)
{
	struct hyplet_status *status = &thread->last;

	status->ended_ns = clock_ns(CLOCK_MONOTONIC_RAW);
	if (!thread_memory_is_marked_stopped(&thread->link)) {
		mark_failed(status, HYPLET_PROCESS_GONE);
	} else if (!is_safe) {
		mark_failed(status, HYPLET_DEVICE_GONE);
	} else {
		status->state = HYPLET_STOPPED;
		locker_empty(thread->link.locker);
	}
}

int thread_end(struct thread *thread)
{
	static struct hyplet_status status;
	int err = guard_finish(take(thread->guard));

	if (thread_status(thread, &status))
		thread->last.state = HYPLET_RUNNING;
	else
		thread->last = status;
	COPY_TEXT(thread->last.config.name, thread->name);
	if (thread->last.state == HYPLET_STARTING || thread->last.state == HYPLET_RUNNING)
		record_unreported_end(thread, !err);
	else if (thread->follows_failure && !thread->last.started_ns)
		thread->last.state = HYPLET_FAILED; /* a cancelled start clears no failure */

	/* A failure or held outputs must outlast this daemon, so systemd's copies then stay. */
	if (thread->last.state == HYPLET_FAILED || thread_holds_outputs(thread))
		thread_memory_write_status(&thread->link, &thread->last);
	else
		thread_release_outputs(thread);
	close_socket_and_memory(thread);
	task_update_thread(&thread->last, 1, thread);
	return err;
}

static int on_hangup(sd_event_source *source, int fd, uint32_t events, void *thread)
{
	thread_end(thread);
	return 0;
}

/* If the list is full, *@spare gets a stopped task that can be dropped. Otherwise it gets NULL. */
static int find_room(struct task **spare)
{
	size_t count = 0;

	*spare = NULL;
	for (struct task *task = tasks; task; task = task->next) {
		if (!task->thread)
			continue;
		count++;
		if (task->state == HYPLET_STOPPED && !thread_holds_outputs(task->thread))
			*spare = task;
	}
	if (count < MOST_THREAD_TASKS)
		*spare = NULL;
	else if (!*spare)
		return fail(-ENOSPC, "there are %zu thread tasks already; reset some failed ones",
			    count);
	return 0;
}

/* Reads the task's first status, and finds the record, if any, that must go to make way for it. */
static int check_new_task(const struct thread_link *link, struct hyplet_status *status,
			  struct task **replaced)
{
	char name[HYPLET_NAME_SIZE];
	int err = thread_memory_check(link);

	if (!err)
		err = thread_memory_read(link, status);
	if (err)
		return err;
	task_name_from_stem(status->config.name, name);
	COPY_TEXT(status->config.name, name);
	err = rerun_check_to_thread(&status->config);
	if (err)
		return err;
	*replaced = task_find(name);
	if (*replaced)
		return 0;
	return find_room(replaced);
}

int thread_prepare(const struct thread_link *link, struct task **earlier)
{
	static struct hyplet_status status;
	struct task *replaced;
	int err = check_new_task(link, &status, &replaced);

	if (!err)
		*earlier = task_find(status.config.name);
	return err;
}

/* Counts and the last fault carry over from an earlier run, whichever runtime it had. */
static void inherit_from_earlier_run(struct thread *thread, const struct hyplet_config *config)
{
	static struct hyplet_status status;
	const struct task *earlier = task_find(thread->name);

	if (!earlier || task_status(earlier, &status))
		return;
	thread->follows_failure = status.state == HYPLET_FAILED;
	if (!rerun_is_same_task(&status.config, config))
		return;
	for (size_t i = 0; i < report_counter_count; i++)
		if (report_counters[i].survives_rerun)
			thread->inherited[i] = counter_read(&report_counters[i], &status);
	if (HYPLET_IS_OWN_FAULT(status.fault.reason)) {
		thread->last.fault = status.fault;
		thread->last.place = status.place;
	}
}

/*
 * The daemon waits this long for an order to be obeyed. The figures come from the task's own
 * process, so they are capped at what a task file could ask for.
 */
static uint64_t longest_call_ns(const struct hyplet_config *config)
{
	if (!(config->flags & HYPLET_TASK_HAS_HYPLET))
		return 0;
	return MIN(config->budget_ns + config->grace_ns, 2 * HYPLET_MAX_BUDGET_NS);
}

static int copy_link(struct thread_link *copy, const struct thread_link *link)
{
	copy->protocol = link->protocol;
	copy->socket = fcntl(link->socket, F_DUPFD_CLOEXEC, 3);
	copy->memory = fcntl(link->memory, F_DUPFD_CLOEXEC, 3);
	copy->locker = fcntl(link->locker, F_DUPFD_CLOEXEC, 3);
	if (copy->socket < 0 || copy->memory < 0 || (link->locker >= 0 && copy->locker < 0))
		return fail(-EIO, "offletd can't keep a descriptor; raise its LimitNOFILE=");
	return 0;
}

int thread_attach(sd_event *event, const struct thread_link *link)
{
	static struct hyplet_status status;
	struct thread *thread cleanup(thread_discard_p) = NULL;
	struct task *replaced;
	int err = check_new_task(link, &status, &replaced);

	if (err)
		return err;
	if (status.state == HYPLET_STOPPED && !status.started_ns)
		return fail(-ESRCH, "task %s was stopped before it started", status.config.name);
	thread = calloc(1, sizeof(*thread));
	if (!thread)
		return fail_memory();
	err = copy_link(&thread->link, link);
	if (err)
		return err;
	COPY_TEXT(thread->name, status.config.name);
	thread->cpu = status.config.cpu;
	thread->longest_call_ns = longest_call_ns(&status.config);
	inherit_from_earlier_run(thread, &status.config);
	if (sd_event_add_io(event, &thread->watch, thread->link.socket, EPOLLRDHUP, on_hangup,
			    thread) < 0)
		return fail(-EINVAL, "a thread task needs a socket and a memfd");
	/* This outranks the bus, so a task's end is on record before any call that followed it. */
	sd_event_source_set_priority(thread->watch, SD_EVENT_PRIORITY_IMPORTANT);

	/* An earlier thread of this name is replaced in its task, which keeps its prints. */
	if (replaced && (task_is_in_module(replaced) || strcmp(replaced->name, thread->name) != 0))
		err = task_reset(replaced);
	if (!err && link->protocol != THREAD_FIRST_PROTOCOL)
		err = guard_start(&thread->link, thread->name, &thread->guard);
	if (err)
		return err;
	thread->store_key = thread_store_add(&thread->link);
	/* Until its socket closes it counts as running, whatever it has published. */
	status.state = HYPLET_RUNNING;
	if (task_update_thread(&status, 1, thread)) {
		thread = NULL;
		return 0;
	}
	thread_free(take(thread));
	return fail_memory();
}

void threads_restore(sd_event *event)
{
	thread_store_each(thread_attach, event);
}
