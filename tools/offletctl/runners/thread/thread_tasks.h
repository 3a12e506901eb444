/* SPDX-License-Identifier: MIT */
/* What this process runs on threads: a lone task, or the parts of a circuit. */
#ifndef RUNNERS_THREAD_TASKS_H
#define RUNNERS_THREAD_TASKS_H

#include "caller.h"
#include "common/thread/protocol.h"
#include "local/local_task.h"
#include "task/checked.h"

struct thread_task {
	struct local_task local;
	struct caller caller; /* only if its calls can be interrupted */
	u64 call_ns; /* how long its latest call took, if it has no caller */
	const struct job_swap *swap; /* while one is under way; see thread_daemon_hold_orders() */
	_Atomic bool has_broken_line;
};

/* They are numbered as in struct taskfile, and last until the process ends. */
extern struct thread_task *thread_tasks;
extern size_t thread_task_count;

/* @hyplets and @memory have an entry for each part. */
int thread_tasks_init(const struct checked *checked, const struct loaded *hyplets,
		      struct thread_memory *memory, const struct hyplet_start *limits);

/* Once all have their cores and their pins: connect a circuit's wires and conditions. */
int thread_tasks_join(const struct checked *checked);

/* As local_task_stop(), and so safe in a signal handler */
void thread_tasks_stop(void);

/* No engine will ever have them. */
void thread_tasks_cancel(void);

/* These two are for when every engine is done. */
bool thread_tasks_any_failed(void);
bool thread_tasks_any_started(void);

/*
 * These are for another thread than the engines'. Only one of them, or local_task_status(), may be
 * under way at a time. They return 0 once the engines have obeyed, or -ESRCH if the run has ended.
 * @sets has an entry for each part, and -EINVAL means that job_may_set() refuses one.
 */
int thread_tasks_set(const struct hyplet_set *sets);
int thread_tasks_clear_stats(size_t part);
void thread_tasks_view(size_t part, struct hyplet_view *view);

static inline struct thread_task *thread_task_of(struct job *job)
{
	return (struct thread_task *)((char *)job - offsetof(struct thread_task, local.job));
}

#endif
