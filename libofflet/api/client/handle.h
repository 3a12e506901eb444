/* SPDX-License-Identifier: MIT */
/* Inside <offlet/client.h>. common/client/client_protocol.h says what the daemon gives it. */
#ifndef API_HANDLE_H
#define API_HANDLE_H

#include <offlet/client.h>
#include <pthread.h>

#include "common/bus/bus.h"
#include "common/client/row_reader.h"
#include "common/client/staged_set.h"
#include "common/feed/sender.h"

/* A wait looks this often for an end that no descriptor tells of. See run_end.c. */
#define LOOK_EVERY_MS 250

/* A value or a parameter under its public name, and where it is in the views of the parts */
struct listed_variable {
	char name[2 * HYPLET_NAME_SIZE];
	uint32_t part;
	uint32_t index;
};

struct variable_list {
	size_t count;
	struct listed_variable *at;
};

struct hyp_task {
	/* These don't change once it is open. */
	pid_t opener;
	struct run_description *run;
	struct variable_list values, params;
	int fds[CONNECTION_FDS]; /* all -1 if the daemon refused them */
	int refusal; /* and then why, with the message; 0 if a partition's task just has none */
	struct text refusal_text;
	int epoll; /* hyp_task_fd(), which joins the others */
	int rows_left; /* an eventfd, which is raised while rows are waiting */
	int ended; /* an eventfd, which is raised for good once the end is known */
	int timer; /* see run_end.c */

	pthread_mutex_t orders_lock; /* a thread task's socket takes one order at a time */

	pthread_mutex_t end_lock; /* it is taken after any other, and guards this group */
	int lifeline; /* or -1 */
	bool has_ended;

	pthread_mutex_t rows_lock; /* for this group */
	struct hyplet_shared *shared; /* NULL until it follows */
	int ticker; /* a timerfd that stands in for the news of a partition's task, or -1 */
	struct row_reader reader;
	bool has_rows_left;
	uint64_t latest_row[ROW_HEADER_WORDS + HYPLET_MAX_VARIABLES];

	pthread_mutex_t feed_lock; /* for this group, and held while it waits */
	struct feed_sender sender;
	struct hyplet_columns feed_columns; /* a copy whose names outlast the sender */
};

static inline void release_mutex_p(pthread_mutex_t **lock)
{
	pthread_mutex_unlock(*lock);
}

/* Takes @lock, and holds it until the end of the enclosing block. */
#define hold(lock)                                                                \
	pthread_mutex_t *held_ cleanup(release_mutex_p) __attribute__((unused)) = \
		(pthread_mutex_lock(lock), lock)

static inline bool handle_is_connected(const struct hyp_task *task)
{
	return task->fds[CONNECTION_NEWS] >= 0;
}

static inline bool handle_is_on_thread(const struct hyp_task *task)
{
	return task->fds[CONNECTION_ORDERS] >= 0;
}

/* handle.c. The first refuses a forked child, and the second also a handle that can only read. */
int handle_check_process(const struct hyp_task *task);
int handle_check_connected(struct hyp_task *task);

/* Have hyp_task_fd() wake for these @events of @fd. A hang-up wakes it even with none. */
int handle_listen(const struct hyp_task *task, int fd, uint32_t events);
void handle_stop_listening(const struct hyp_task *task, int fd);

/* When a wait of @timeout_ms that begins now is over, on CLOCK_MONOTONIC */
uint64_t wait_deadline_ns(int timeout_ms);

/* Waits a while for @fd. Returns 0 if the caller should look again, -ETIMEDOUT or -EINTR. */
int wait_a_while(int fd, short events, uint64_t deadline_ns);

/* ask_daemon.c. The caller frees *@run and closes *@lifeline, which may be -1. */
int ask_description(sd_bus **bus, const char *name, uint64_t started_ns,
		    struct run_description **run, int *lifeline);
int ask_connection(sd_bus **bus, const struct run_description *run, int fds[CONNECTION_FDS]);

/* For a partition's task, which has no connection. The second returns a descriptor of its rings. */
int ask_set(const struct staged_set *staged);
int ask_rings(const char *name);

/*
 * Passes on @err, from a call that names the task. But a thread task takes a second to show itself
 * to a new daemon, so -ESRCH becomes -EHOSTDOWN if the run goes on.
 */
int unless_only_unlisted(struct hyp_task *task, int err);

/* direct_link.c, for a handle that is connected */
int link_set(struct hyp_task *task, const struct hyplet_set_circuit *set);
int link_view(struct hyp_task *task, size_t part, struct hyplet_view *view);
void link_take_news(const struct hyp_task *task);
bool link_has_ended(const struct hyp_task *task);

/*
 * run_end.c. Passes on @err, from a request about the run, or -ESTALE if its end was the cause.
 * -ESRCH counts as proof of the end.
 */
int explain_by_end(struct hyp_task *task, int err);

/* run_end.c. Makes the handle's descriptor readable in LOOK_EVERY_MS. */
void look_again_soon(const struct hyp_task *task);

/* variables.c */
int variables_list(struct hyp_task *task);
int variable_type(uint32_t private_type);
union hyp_number variable_number(uint32_t private_type, uint64_t bits, bool is_missing);

#endif
