/* SPDX-License-Identifier: MIT */
/* The threads of a task's process. Their stacks are small, since all of its memory is locked. */
#ifndef RUNNERS_THREAD_SPAWN_H
#define RUNNERS_THREAD_SPAWN_H

#include <pthread.h>
#include <semaphore.h>

/* The SCHED_FIFO priority of an engine's thread. No other thread of the process has as much. */
#define ENGINE_PRIORITY 80

/* A @priority of 0 makes an ordinary thread. */
int spawn_thread(pthread_t *thread, void *(*function)(void *), void *argument, int priority);

/* As sem_wait(), but a signal doesn't end the wait. */
void await_post(sem_t *semaphore);

/* An ordinary thread that takes no signal, since one has to reach the main thread to end its waits
 */
int spawn_deaf_thread(pthread_t *thread, void *(*function)(void *), void *argument);

#endif
