/* SPDX-License-Identifier: MIT */
/* The daemon's list of tasks. The module holds the truth; only prints and thread tasks live here.
 */
#ifndef OFFLETD_TASKS_H
#define OFFLETD_TASKS_H

#include "common/bus/bus.h"
#include "common/report/report.h"
#include "threads/threads.h"

#define KEPT_PRINTS 256

struct task {
	struct task *next;
	char name[HYPLET_NAME_SIZE];
	__u32 id; /* the module's */
	struct thread *thread; /* or else this */
	struct thread *displaced; /* an ended run, kept until the module's has started */
	enum hyplet_state state;
	int cpu; /* a held one, or -1 */
	pid_t pid;
	uint64_t print_count;
	char *prints[KEPT_PRINTS];
};

enum task_event { TASK_ADDED, TASK_CHANGED, TASK_REMOVED };

extern struct task *tasks;
extern struct machine machine;

void tasks_init(void (*announce)(struct task *task, enum task_event event));

/* Bring the list up to date with the module. */
void tasks_sync(const struct hyplet_info *info);

struct task *task_find(const char *name);
bool task_is_live(const struct task *task);
int task_check_name(const char *name); /* fails if a live task has it */
bool cpu_has_tasks(unsigned int cpu);

/* Add or update the task that @status describes. */
struct task *task_note(const struct hyplet_status *status, struct thread *thread);

int task_status(const struct task *task, struct hyplet_status *status);
int task_report(const struct task *task, json_t **ret);
int task_stop(struct task *task);
int task_reset(struct task *task);
int task_set(struct task *task, struct hyplet_set *set);
int task_clear_stats(struct task *task);

/* Returns a descriptor that maps the task's rings, to read. */
int task_watch(struct task *task);

/* Returns the line as it was kept, or NULL. */
const char *task_add_print(struct task *task, const char *line);

#endif
