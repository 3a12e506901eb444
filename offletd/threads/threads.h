/* SPDX-License-Identifier: MIT */
/*
 * Tasks of the thread runtime, as the daemon knows them. libofflet/common/thread/protocol.h has the
 * overview.
 */
#ifndef OFFLETD_THREADS_H
#define OFFLETD_THREADS_H

#include <systemd/sd-event.h>

#include "common/bus/bus.h"
#include "common/client/client_protocol.h"
#include "common/report/counters.h"
#include "common/report/traces.h"
#include "common/thread/locker.h"
#include "common/thread/protocol.h"

/* The descriptors that a task hands to the daemon. */
struct thread_link {
	unsigned int protocol;
	int socket;
	int memory;
	int locker; /* -1 with THREAD_FIRST_PROTOCOL */
};

struct guard;
struct task;

/* What the daemon notes of a lone task, or of one part of a circuit, when it attaches */
struct thread_part {
	char name[HYPLET_NAME_SIZE];
	int cpu;
	bool has_deadlines;
	uint64_t inherited[MOST_COUNTERS]; /* what earlier runs add to each of report_counters */

	/* Each is NULL until there is one. */
	struct hyplet_trace *failure_trace; /* of the latest run that failed */
	struct hyplet_trace *worst_trace; /* of this run, once it has ended */
	bool has_spoilt_recorder; /* as it was found at that end */
};

/* One process's task or circuit */
struct thread {
	struct thread_link link; /* once it has ended, only the locker is open */
	uint64_t store_key; /* 0 if systemd keeps no copies */
	sd_event_source *watch;
	struct guard *guard;
	uint64_t longest_call_ns; /* its hyplets' budgets and graces together */
	bool follows_failure; /* the earlier task of this name had failed */
	size_t part_count;
	struct thread_part parts[HYPLET_MAX_PARTS];

	/* How each part ended; until then, only its earlier run's fault */
	struct hyplet_status last[];
};

/* threads.c */

/* Checks that the task in @link's memory may run. *@earlier gets the task of its name, or NULL. */
int thread_prepare(const struct thread_link *link, struct task **earlier);

/* Keeps copies of the descriptors. A refusal changes nothing. */
int thread_attach(sd_event *event, const struct thread_link *link);

/* Take back the tasks that systemd has kept from the last daemon. */
void threads_restore(sd_event *event);

int thread_status(const struct thread *thread, size_t part, struct hyplet_status *status);
bool thread_holds_outputs(const struct thread *thread);

/* Shuts the task's socket down, makes its outputs safe, and records how it ended. */
int thread_end(struct thread *thread);

/* For a task that has ended. thread_free() does it too. */
void thread_release_outputs(struct thread *thread);
void thread_free(struct thread *thread);

/* thread_orders.c. They return once the task has obeyed, or at once with the first protocol. */
int thread_stop(struct thread *thread);
int thread_set(const struct thread *thread, const struct hyplet_set *sets); /* one for each part */
int thread_clear_stats(const struct thread *thread, size_t part);
int thread_open_feed(const struct thread *thread, size_t part); /* gives a sender's descriptor */

/* Fills in a new client's two sockets, which the caller must close even if this fails. */
int thread_connect(const struct thread *thread, size_t part, int fds[CONNECTION_FDS]);

/* thread_memory.c. The first returns how many parts the memory has, or an error. */
int thread_memory_check(const struct thread_link *link);
off_t thread_memory_offset(size_t part);
int thread_memory_read(const struct thread_link *link, size_t part, struct hyplet_status *status);
void thread_memory_write_status(const struct thread_link *link, size_t part,
				const struct hyplet_status *status);
void thread_memory_mark_stopped(const struct thread_link *link);
bool thread_memory_is_marked_stopped(const struct thread_link *link);
void thread_memory_disarm(const struct thread_link *link, const struct locker_contents *outputs);

/* thread_traces.c. The first is as trace() in struct task_ops. */
int thread_trace(const struct thread *thread, size_t part, enum hyplet_trace_choice choice,
		 struct hyplet_trace *trace);

/* As it attaches: take a failure's trace over from the last daemon, or from its @earlier run. */
void thread_traces_restore(struct thread *thread, size_t part);
void thread_traces_inherit(struct thread *thread, size_t part, const struct task *earlier);

/* Once its end is on record, and before its memory is closed */
void thread_traces_keep(struct thread *thread);
void thread_traces_free(struct thread *thread);

/* thread_guard.c. @link must outlast the guard. */
int guard_start(const struct thread_link *link, const char *name, struct guard **ret);

/* Shuts the socket down, and returns once the outputs are safe: 0, or -EIO if one can't be set. */
int guard_finish(struct guard *guard);

/* thread_store.c. With no systemd these do nothing. */
uint64_t thread_store_add(const struct thread_link *link);
void thread_store_remove(uint64_t key);

/* Calls @attach for each stored task, and drops those that it refuses. */
void thread_store_each(int (*attach)(sd_event *event, const struct thread_link *link),
		       sd_event *event);

#endif
