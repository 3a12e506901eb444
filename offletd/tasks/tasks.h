/* SPDX-License-Identifier: MIT */
/*
 * The daemon's list of tasks. For a task in hyplet.ko it is only a copy of what the module knows,
 * which a new daemon reads again, and likewise for one in the partition. Only prints and the
 * records of thread tasks live here alone.
 */
#ifndef OFFLETD_TASKS_H
#define OFFLETD_TASKS_H

#include "common/bus/bus.h"
#include "common/report/report.h"
#include "task_ops.h"
#include "threads/threads.h"

#define KEPT_PRINTS 256

/* See client_protocol.h. One pipe serves all the clients of a run. */
struct lifeline {
	uint64_t started_ns; /* of that run, or 0 if there is no pipe */
	int ends[2];
};

struct task {
	struct task *next;
	char name[HYPLET_NAME_SIZE];
	const struct task_ops *ops;
	__u32 id; /* the module's number for it; 0 for any other task */
	size_t partition_index; /* its place in the reports, if it is the partition's */
	unsigned int part_count; /* of its circuit; 1 for a lone task */
	unsigned int part; /* 0 for a lone task and for a circuit's head */
	struct thread *thread; /* NULL in the module, and for a member: task_head() has it */
	struct thread *displaced; /* an earlier run in a thread, until the module's run starts */
	enum hyplet_state state;
	int cpu; /* the held core that it runs on, or -1 */
	pid_t pid;
	char unit[NAME_MAX + 1]; /* that its process was last seen in, or "" */
	struct lifeline lifeline; /* only a head's is used */
	bool is_announced; /* clients have been told that it exists */
	bool has_news; /* they have yet to be told of its state */
	uint64_t print_count; /* of all lines, including those that are no longer kept */
	char *prints[KEPT_PRINTS]; /* line number n is at n % KEPT_PRINTS */
};

enum task_event { TASK_ADDED, TASK_CHANGED, TASK_REMOVED };

extern struct task *tasks; /* sorted by name */
extern struct machine machine;

void tasks_init(void (*announce)(struct task *task, enum task_event event));

/* Bring the list up to date with the module. */
void tasks_sync(const struct hyplet_info *info);

struct task *task_find(const char *name);
bool task_is_live(const struct task *task);
bool task_is_in_module(const struct task *task);
bool task_is_in_partition(const struct task *task);
int task_check_name(const char *name); /* fails if a live task has it, or the partition's */
bool cpu_has_tasks(unsigned int cpu);

/* Fails for a task of the partition. @action is what Linux can't do, such as "stop it". */
int task_check_linux_may(const struct task *task, const char *action);

/* Whether it stands for a whole circuit */
bool task_is_head(const struct task *task);

/* A member's name within its circuit, such as "wheel"; any other task's whole name */
const char *task_short_name(const struct task *task);

/* A member's head, or else the task itself */
struct task *task_head(const struct task *task);

/*
 * Fills @parts with those of @task's circuit, the head first, or with a lone task alone. Returns
 * how many there are, or an error if one is missing.
 */
int task_parts(const struct task *task, struct task *parts[HYPLET_MAX_PARTS]);

/*
 * Adds or updates the task or circuit whose parts have the statuses @parts, and gives the first of
 * them @thread. Members' names must be HEAD:MEMBER. An earlier run's other members are removed.
 * Returns the first part, or NULL if out of memory.
 */
struct task *task_update_thread(const struct hyplet_status *parts, size_t part_count,
				struct thread *thread);

/*
 * Adds or updates one part in the partition, of whose @status only the name, the state and the
 * start count. Call tasks_announce_news() once all parts are recorded.
 */
void task_update_partition(const struct hyplet_status *status, size_t index, size_t part,
			   size_t part_count);
void tasks_announce_news(void);

int task_status(const struct task *task, struct hyplet_status *status);

/* A head's report is that of its whole circuit. */
int task_report(const struct task *task, json_t **ret);

/* Given any part of a circuit, these two act on all of it. */
int task_stop(struct task *task);
int task_reset(struct task *task); /* forgets a task that has ended, and frees @task */

int task_fail_not_running(const struct task *task);
int task_check_settable(const struct task *task);

/* @set has an entry for each of task_parts(). */
int task_set(struct task *task, const struct hyplet_set_circuit *set);

/* Clearing a head's figures clears its members' too. */
int task_clear_stats(struct task *task);

/* Returns a descriptor that maps the task's rings, to read. */
int task_watch(struct task *task);

/* Returns the clients' end of the lifeline of the run @started_ns. The caller must not close it. */
int task_lifeline(struct task *task, uint64_t started_ns);

/* Returns the line as it was kept, or NULL. */
const char *task_add_print(struct task *task, const char *line);

#endif
