// SPDX-License-Identifier: MIT
/*
 * After a signal, a thread watches the outputs. If one stays full for two seconds, the thread
 * points its descriptor at /dev/null, so that the blocked write ends and the process can exit.
 */
#include "blocked.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

#define CHECK_EVERY_US 100000
#define MOST_FULL_CHECKS 20

/* The stack is small because a thread task locks all of the process into memory. */
#define STACK_SIZE (256 << 10)

static sem_t watch_armed;
static pthread_t writer;
static const struct rows *watched_rows;
static int rows_fd = -1;
static bool was_cut;

static bool is_full(int fd)
{
	return fd >= 0 && !poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, 0);
}

static void do_nothing(int number)
{
}

/* The signal interrupts the blocked write. Linux restarts it, and by then @fd is /dev/null. */
static void cut(int fd)
{
	auto_close int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);

	if (fd != STDERR_FILENO)
		__atomic_store_n(&was_cut, true, __ATOMIC_SEQ_CST);
	dup2(nowhere, fd);
	sigaction(SIGURG, &(struct sigaction){ .sa_handler = do_nothing, .sa_flags = SA_RESTART },
		  NULL);
	pthread_kill(writer, SIGURG);
}

/* A slow reader leaves its pipe full too, but the count of rows shows that it is still reading. */
static void *watch(void *unused)
{
	const int fds[] = { rows_fd, STDOUT_FILENO, STDERR_FILENO };
	int full_checks[ARRAY_SIZE(fds)] = {};
	uint64_t written = 0;

	while (sem_wait(&watch_armed))
		;
	for (;;) {
		uint64_t before = written;

		usleep(CHECK_EVERY_US);
		written = __atomic_load_n(&watched_rows->written, __ATOMIC_RELAXED);
		for (size_t i = 0; i < ARRAY_SIZE(fds); i++) {
			if (written != before || !is_full(fds[i]))
				full_checks[i] = 0;
			else if (++full_checks[i] == MOST_FULL_CHECKS)
				cut(fds[i]);
		}
	}
	return NULL;
}

int blocked_output_watch(const struct rows *rows)
{
	pthread_attr_t attributes;
	pthread_t thread;
	int err;

	sem_init(&watch_armed, 0, 0);
	writer = pthread_self();
	watched_rows = rows;
	if (rows->sink.path)
		rows_fd = fileno(rows->sink.stream);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	err = pthread_create(&thread, &attributes, watch, NULL);
	pthread_attr_destroy(&attributes);
	if (err)
		return fail(-err, "can't start a thread: %s; raise `ulimit -u`", strerror(err));
	pthread_detach(thread);
	return 0;
}

void blocked_output_lose_patience(void)
{
	sem_post(&watch_armed);
}

bool blocked_output_was_cut(void)
{
	return __atomic_load_n(&was_cut, __ATOMIC_SEQ_CST);
}
