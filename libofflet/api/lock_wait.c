// SPDX-License-Identifier: MIT
/* hyp_lock() in one of Linux's threads, which can sleep and can find out that a holder is dead. */
#include <signal.h>

#include "common/util/util.h"
#include "hyplet/lock.h"

/* After this many tries a thread checks that the holder is alive, and sleeps if it is. */
#define SPINS 2000
#define SLEEP_US 100

/* The columns of /proc/offlet/tasks */
enum { NAME, CPU, STATE, CYCLES, RUNAWAYS, FAULTS, PC, ID, COLUMNS };

static bool line_has_mark(char *line, unsigned int mark)
{
	const char *field[COLUMNS];
	uint64_t mishaps;

	for (size_t i = 0; i < COLUMNS; i++)
		field[i] = line ? strsep(&line, " ") : "";
	if (strcmp(field[STATE], "running") != 0)
		return false;
	mishaps = strtoull(field[RUNAWAYS], NULL, 10) + strtoull(field[FAULTS], NULL, 10);
	return mark == lock_mark(strtoull(field[ID], NULL, 10), mishaps);
}

/* The lock may be in shared memory, and its holder another process's, so ask the module. */
static bool hyplet_is_alive(unsigned int mark)
{
	auto_fclose FILE *tasks = fopen("/proc/offlet/tasks", "re");
	char line[256];

	while (tasks && fgets(line, sizeof(line), tasks))
		if (line_has_mark(line, mark))
			return true;
	return false;
}

static bool is_alive(unsigned int holder)
{
	if (holder & LOCK_HELD_BY_HYPLET)
		return hyplet_is_alive(holder);
	return !kill((pid_t)holder, 0) || errno != ESRCH;
}

int lock_from_thread(hyp_spinlock *lock)
{
	unsigned int own = gettid();
	unsigned int expected = 0; /* or a dead holder, whom the next try replaces */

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
