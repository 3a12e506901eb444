/* SPDX-License-Identifier: MIT */
/* Which cores the machine's thread tasks have, as their beacons say. */
#ifndef THREAD_THREAD_CORES_H
#define THREAD_THREAD_CORES_H

#include "common/machine/machine.h"

struct thread_cores {
	struct cpus cpus;
	char task[HYPLET_MAX_CPUS][HYPLET_NAME_SIZE]; /* the name of the one on each core, or "" */
};

/* Leaves out a task of this very process. */
int thread_cores_read(struct thread_cores *cores, const struct machine *machine);

/* Whether @cpu is online, with no thread task. */
bool thread_cores_is_free(const struct thread_cores *cores, unsigned int cpu);

/* Whether taking @cpu would leave the rest of Linux only cores that thread tasks have. */
bool thread_cores_would_starve_linux(const struct thread_cores *cores, unsigned int cpu);

#endif
