/* SPDX-License-Identifier: MIT */
/* The engine on this process's real-time thread, with its one task. */
#ifndef RUNNERS_THREAD_ENGINE_H
#define RUNNERS_THREAD_ENGINE_H

#include "local/local_task.h"

extern struct local_task thread_task;

/*
 * As local_task_init(). The engine's thread will call @chores about once a millisecond, between two
 * cycles.
 */
int thread_engine_init(const struct hyplet_config *config, const struct loaded *hyplet,
		       struct hyplet_shared *shared, const struct hyplet_start *limits,
		       void (*chores)(void));

/* Run the task to its end in this thread, and leave its outputs safe. A fault fails it. */
void thread_engine_run(void);

/* From inside the engine: end the task now. It fails, unless @reason is HYPLET_OK. */
_Noreturn void thread_engine_leave(enum hyplet_reason reason);

/*
 * These are for another thread than the engine's. Only one of them, or local_task_status(), may be
 * under way at a time. They return once the engine has obeyed or the task has ended.
 */
void thread_engine_set(const struct hyplet_set *set);
void thread_engine_clear_stats(void);

/* For port.h */
void thread_engine_do_chores(void);

#endif
