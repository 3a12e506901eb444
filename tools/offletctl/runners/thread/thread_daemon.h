/* SPDX-License-Identifier: MIT */
/* A thread task's dealings with the daemon: what it shows, and the orders that it takes. */
#ifndef RUNNERS_THREAD_DAEMON_H
#define RUNNERS_THREAD_DAEMON_H

#include "common/bus/bus.h"
#include "common/thread/protocol.h"

/* What an earlier run of this task leaves to this one */
struct earlier_run {
	int locker; /* or -1 */
	bool failed;
};

/*
 * Returns the memory that the daemon will see, with an entry for each part, or NULL. Its order to
 * stop will call @stop.
 */
struct thread_memory *thread_daemon_init(size_t part_count, void (*stop)(void));

/* The memfd of that memory, which has room for the recorders too */
int thread_daemon_memory_fd(void);

/*
 * Ask whether the task may run, which changes nothing; then become the task of that name, in place
 * of the earlier run. A daemon that is down, or not for this user, refuses neither.
 */
int thread_daemon_prepare(sd_bus **bus, struct earlier_run *earlier);
int thread_daemon_attach(sd_bus **bus, int locker);

/* Why the daemon doesn't know the task, or NULL if it does */
const char *thread_daemon_absence(void);

/* Whether the daemon has stopped the task itself, so that outputs take only their safe levels */
bool thread_daemon_has_taken_outputs(void);

/* A thread's function: obey orders, and attach to each new daemon, until the task has ended. */
void *thread_daemon_serve(void *unused);

/* A part's status. It may be asked for beside that thread, which local_task_status() may not. */
void thread_daemon_status(size_t part, struct hyplet_status *status);

/* Bring the daemon's view up to date. It never waits. */
void thread_daemon_publish(void);

/* Between these no order is under way, and no status is read. The second also publishes. */
void thread_daemon_hold_orders(void);
void thread_daemon_release_orders(void);

/* The engines have ended, or will never run: publish the last status, and hang up. */
void thread_daemon_leave(void);

#endif
