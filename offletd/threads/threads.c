// SPDX-License-Identifier: MIT
/* The daemon's record of a thread task or circuit, from when it attaches until its reset. */
#include <fcntl.h>
#include <sys/param.h>

#include "common/task/task_name.h"
#include "thread_rerun.h"

#define MOST_THREAD_TASKS 64

int thread_status(const struct thread *thread, size_t part, struct hyplet_status *status)
{
	const struct hyplet_status *last = &thread->last[part];
	int err;

	if (thread->link.memory < 0) {
		*status = *last;
		return 0;
	}
	err = thread_memory_read(&thread->link, part, status);
	if (err)
		return err;
	COPY_TEXT(status->config.name, thread->parts[part].name);
	for (size_t i = 0; i < report_counter_count; i++)
		counter_add(&report_counters[i], status, thread->parts[part].inherited[i]);
	if (!status->fault.reason) {
		status->fault = last->fault;
		status->place = last->place;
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
	thread_traces_free(thread);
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

/* The process died or froze before it could say how a part ended, so the daemon decides. */
static void record_unreported_end(const struct thread *thread, struct hyplet_status *status,
				  bool is_safe)
{
	status->ended_ns = clock_ns(CLOCK_MONOTONIC_RAW);
	if (!thread_memory_is_marked_stopped(&thread->link))
		mark_failed(status, HYPLET_PROCESS_GONE);
	else if (!is_safe)
		mark_failed(status, HYPLET_DEVICE_GONE);
	else
		status->state = HYPLET_STOPPED;
}

/* Returns whether the part's process has reported its end. */
static bool record_end_of_part(struct thread *thread, size_t part, bool is_safe)
{
	static struct hyplet_status status;
	struct hyplet_status *last = &thread->last[part];

	if (thread_status(thread, part, &status))
		last->state = HYPLET_RUNNING;
	else
		*last = status;
	COPY_TEXT(last->config.name, thread->parts[part].name);
	if (last->state == HYPLET_STARTING || last->state == HYPLET_RUNNING) {
		record_unreported_end(thread, last, is_safe);
		return false;
	}
	if (thread->follows_failure && !last->started_ns)
		last->state = HYPLET_FAILED; /* a cancelled start clears no failure */
	return true;
}

static void record_end(struct thread *thread, bool is_safe)
{
	struct hyplet_status *head = &thread->last[0];
	bool all_reported = true;

	for (size_t part = 0; part < thread->part_count; part++) {
		if (!record_end_of_part(thread, part, is_safe))
			all_reported = false;
		/* The head stands for all, but may have stopped just before a member failed. */
		if (thread->last[part].state == HYPLET_FAILED && head->state != HYPLET_FAILED)
			mark_failed(head, HYPLET_CIRCUIT_FAILED);
	}
	if (!all_reported && head->state == HYPLET_STOPPED)
		locker_empty(thread->link.locker);
}

int thread_end(struct thread *thread)
{
	int err = guard_finish(take(thread->guard));

	record_end(thread, !err);
	thread_traces_keep(thread);
	/* A failure or held outputs must outlast this daemon, so systemd's copies then stay. */
	if (thread->last[0].state == HYPLET_FAILED || thread_holds_outputs(thread)) {
		for (size_t part = 0; part < thread->part_count; part++)
			thread_memory_write_status(&thread->link, part, &thread->last[part]);
	} else {
		thread_release_outputs(thread);
	}
	close_socket_and_memory(thread);
	task_update_thread(thread->last, thread->part_count, thread);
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

/* The first statuses of the task or circuit that is being checked */
static struct hyplet_status newcomers[HYPLET_MAX_PARTS];

/* The names come from the task's own process, and a wrong one could take another task's place. */
static bool has_members_name(size_t part)
{
	const char *head = newcomers[0].config.name, *name = newcomers[part].config.name;
	size_t length = strlen(head);

	if (strncmp(name, head, length) != 0 || name[length] != ':')
		return false;
	for (size_t earlier = 1; earlier < part; earlier++)
		if (!strcmp(newcomers[earlier].config.name, name))
			return false;
	return task_name_suits_member(name + length + 1);
}

/* Returns how many parts there are, or an error. */
static int read_newcomers(const struct thread_link *link)
{
	int count = thread_memory_check(link);

	for (int part = 0; part < count; part++) {
		struct hyplet_config *config = &newcomers[part].config;
		int err = thread_memory_read(link, part, &newcomers[part]);
		char name[HYPLET_NAME_SIZE];

		if (err)
			return err;
		if (part == 0) {
			task_name_from_stem(config->name, name);
			COPY_TEXT(config->name, name);
		} else if (!has_members_name(part)) {
			return fail(
				-EINVAL,
				"a member of %s has a name that is not valid; use the same version of offletctl and offletd",
				newcomers[0].config.name);
		}
	}
	return count;
}

/*
 * Fills in `newcomers`, and finds the record, if any, that must go to make way for them. Returns
 * how many there are, or an error.
 */
static int check_new_task(const struct thread_link *link, struct task **replaced)
{
	int count = read_newcomers(link), err;

	if (count < 0)
		return count;
	err = rerun_check_to_thread(&newcomers[0].config);
	if (err)
		return err;
	*replaced = task_find(newcomers[0].config.name);
	if (!*replaced)
		err = find_room(replaced);
	return err ? err : count;
}

int thread_prepare(const struct thread_link *link, struct task **earlier)
{
	struct task *replaced;
	int count = check_new_task(link, &replaced);

	if (count < 0)
		return count;
	*earlier = task_find(newcomers[0].config.name);
	return 0;
}

/* Counts, the last fault and its trace carry over from an earlier run, whichever runtime it had. */
static void inherit_from_earlier_run(struct thread *thread, size_t part,
				     const struct hyplet_config *config)
{
	static struct hyplet_status status;
	const struct task *earlier = task_find(config->name);

	if (!earlier || task_status(earlier, &status))
		return;
	if (part == 0)
		thread->follows_failure = status.state == HYPLET_FAILED;
	if (!rerun_is_same_task(&status.config, config))
		return;
	thread_traces_inherit(thread, part, earlier);
	for (size_t i = 0; i < report_counter_count; i++)
		if (report_counters[i].survives_rerun)
			thread->parts[part].inherited[i] =
				counter_read(&report_counters[i], &status);
	if (HYPLET_IS_OWN_FAULT(status.fault.reason)) {
		thread->last[part].fault = status.fault;
		thread->last[part].place = status.place;
	}
}

/*
 * The daemon waits this long for an order to be obeyed. The figures come from the task's own
 * process, so they are capped at what a lone task's file could ask for.
 */
static void add_longest_call(struct thread *thread, const struct hyplet_config *config)
{
	if (!(config->flags & HYPLET_TASK_HAS_HYPLET))
		return;
	thread->longest_call_ns =
		MIN(thread->longest_call_ns + config->budget_ns + config->grace_ns,
		    2 * HYPLET_MAX_BUDGET_NS);
}

static void note_newcomers(struct thread *thread, size_t count)
{
	thread->part_count = count;
	for (size_t part = 0; part < count; part++) {
		const struct hyplet_config *config = &newcomers[part].config;

		COPY_TEXT(thread->parts[part].name, config->name);
		thread->parts[part].cpu = config->cpu;
		thread->parts[part].has_deadlines = HYPLET_IS_PERIODIC(config->trigger);
		add_longest_call(thread, config);
		thread_traces_restore(thread, part);
		inherit_from_earlier_run(thread, part, config);
	}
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
	struct thread *thread cleanup(thread_discard_p) = NULL;
	const struct hyplet_status *head = &newcomers[0];
	struct task *replaced = NULL;
	int count = check_new_task(link, &replaced), err;

	if (count < 0)
		return count;
	if (head->state == HYPLET_STOPPED && !head->started_ns)
		return fail(-ESRCH, "task %s was stopped before it started", head->config.name);
	thread = calloc(1, sizeof(*thread) + count * sizeof(thread->last[0]));
	if (!thread)
		return fail_memory();
	err = copy_link(&thread->link, link);
	if (err)
		return err;
	note_newcomers(thread, count);
	if (sd_event_add_io(event, &thread->watch, thread->link.socket, EPOLLRDHUP, on_hangup,
			    thread) < 0)
		return fail(-EINVAL, "a thread task needs a socket and a memfd");
	/* This outranks the bus, so a task's end is on record before any call that followed it. */
	sd_event_source_set_priority(thread->watch, SD_EVENT_PRIORITY_IMPORTANT);

	/* An earlier thread of this name is replaced in its task, which keeps its prints. */
	if (replaced &&
	    (task_is_in_module(replaced) || strcmp(replaced->name, head->config.name) != 0))
		err = task_reset(replaced);
	if (!err && link->protocol != THREAD_FIRST_PROTOCOL)
		err = guard_start(&thread->link, head->config.name, &thread->guard);
	if (err)
		return err;
	thread->store_key = thread_store_add(&thread->link);
	/* Until its socket closes it counts as running, whatever it has published. */
	for (int part = 0; part < count; part++)
		newcomers[part].state = HYPLET_RUNNING;
	if (task_update_thread(newcomers, count, thread)) {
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
