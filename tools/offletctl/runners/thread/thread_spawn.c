// SPDX-License-Identifier: MIT
#include "thread_spawn.h"

#include <signal.h>

#include "common/util/util.h"

#define STACK_SIZE (1 << 20)

int spawn_thread(pthread_t *thread, void *(*function)(void *), void *argument, int priority)
{
	pthread_attr_t attributes;
	int err;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	if (priority) {
		pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
		pthread_attr_setschedpolicy(&attributes, SCHED_FIFO);
		pthread_attr_setschedparam(&attributes,
					   &(struct sched_param){ .sched_priority = priority });
	}
	err = pthread_create(thread, &attributes, function, argument);
	pthread_attr_destroy(&attributes);
	if (err == EPERM)
		return fail(
			-err,
			"this process may not use SCHED_FIFO; run it as root, or with `ulimit -r %d`",
			ENGINE_PRIORITY);
	if (err)
		return fail(-err, "can't start a thread: %s; raise `ulimit -u`", strerror(err));
	return 0;
}

int spawn_deaf_thread(pthread_t *thread, void *(*function)(void *), void *argument)
{
	sigset_t all, before;
	int err;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	err = spawn_thread(thread, function, argument, 0);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return err;
}

void await_post(sem_t *semaphore)
{
	TEMP_FAILURE_RETRY(sem_wait(semaphore));
}
