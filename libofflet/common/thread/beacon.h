/* SPDX-License-Identifier: MIT */
/*
 * How thread tasks are found with no daemon and no bus. A beacon is a listening socket whose
 * abstract address describes a task. It needs no directory, and goes when its process does.
 *
 * Any user can bind any abstract address. So each has a random part, which nobody can take first,
 * and a beacon counts only while the real-time thread that it names exists.
 */
#ifndef THREAD_BEACON_H
#define THREAD_BEACON_H

#include <sys/types.h>

#include "common/machine/machine.h"

#define BEACON_CORE "core" /* the task has this core */
#define BEACON_STOP "stop" /* connect to ask the task to stop */
#define BEACON_RELOAD "reload" /* any task's, for tools/offletctl/reload */
#define BEACON_GUARD "guard" /* connect to have the daemon take the task's outputs */

struct beacon {
	unsigned int cpu; /* only for BEACON_CORE */
	pid_t pid;
	pid_t tid; /* of the real-time thread; not for BEACON_GUARD or BEACON_RELOAD */
	char name[HYPLET_NAME_SIZE];
	char address[108]; /* beacon_next() fills this in */
};

/* Returns the socket, which doesn't block. */
int beacon_open(const char *kind, const struct beacon *beacon);

/* The machine's sockets, for beacon_next() and then fclose(). NULL on failure. */
FILE *beacon_list(void);
bool beacon_next(FILE *list, const char *kind, struct beacon *beacon);

/* Returns a connection, or a negative errno. It never waits. */
int beacon_connect(const struct beacon *beacon);

#endif
