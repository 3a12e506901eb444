/* SPDX-License-Identifier: MIT */
/* An engine on a real-time thread, with those of the process's tasks that have its core. */
#ifndef RUNNERS_THREAD_ENGINE_H
#define RUNNERS_THREAD_ENGINE_H

#include "thread_tasks.h"

/* Run the tasks of @cpu to their ends in this thread, and leave their outputs safe. */
void thread_engine_run(int cpu);

/*
 * From inside the engine that has @task: fail it now, and with it its circuit. This returns only if
 * the engine is on its way out already, when one output that fails must not stop the rest.
 */
void thread_engine_fail(struct thread_task *task, enum hyplet_reason reason);

/* For port.h */
enum hyplet_reason thread_engine_do_chores(void);

#endif
