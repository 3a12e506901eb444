/* SPDX-License-Identifier: MIT */
/* A core for each engine's thread. Two on one core would starve each other, so none is shared. */
#ifndef RUNNERS_THREAD_CORE_H
#define RUNNERS_THREAD_CORE_H

#include "common/thread/beacon.h"

/*
 * Pin the sleeping thread that @task names, and claim its core beside any that this process has.
 * @wanted is a core or TASKFILE_AUTO_CPU. Returns the core.
 */
int thread_core_claim(const struct beacon *task, int wanted);

/* Tell later claims of a task that only the daemon knows, since it is too old to have a beacon. */
void thread_core_note_taken(unsigned int cpu, const char *task);

/* Whether every claimed core is still online and this task's alone */
bool thread_core_all_are_ours(void);

/* Move the calling thread, and those that it makes, off those cores. They would starve there. */
void thread_core_step_aside(void);

/* Give the cores up, and unpin the threads so that they can end even if another task is there. */
void thread_core_give_up_all(void);

#endif
