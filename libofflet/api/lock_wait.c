// SPDX-License-Identifier: MIT
/* hyp_lock() in one of Linux's threads, which can sleep and can find out that a holder is dead. */
#include <signal.h>

#include "api.h"

#define SPINS 2000
#define SLEEP_US 100

/* The lock may be in shared memory, and its holder another process's, so ask the module. */
static bool task_is_running(unsigned int id)
{
	auto_fclose FILE *tasks = fopen("/proc/offlet/tasks", "re");
	char line[256];

	while (tasks && fgets(line, sizeof(line), tasks))
		if (strtoul(strrchr(line, ' ') ?: "", NULL, 10) == id)
			return strstr(line, " running ");
	return false;
}

static bool is_alive(unsigned int holder)
{
	if (holder & HELD_BY_HYPLET)
		return task_is_running(holder & ~HELD_BY_HYPLET);
	return !kill((pid_t)holder, 0) || errno != ESRCH;
}

int lock_from_thread(hyp_spinlock *lock)
{
	unsigned int own = gettid(), expected = 0;

	for (unsigned long tries = 0;; tries++) {
		unsigned int holder = expected;

		/* Pairs with the release in hyp_unlock(). */
		if (__atomic_compare_exchange_n(&lock->holder, &holder, own, false,
						__ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
			return expected != 0;
		if (holder == own)
			return -EDEADLK;
		expected = 0;
		if (tries % SPINS != SPINS - 1 || !holder)
			continue;
		if (is_alive(holder))
			usleep(SLEEP_US);
		else
			expected = holder;
	}
}
