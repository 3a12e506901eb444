/* SPDX-License-Identifier: MIT */
/* Inside libofflet. Callers hold api_lock, unless a comment says otherwise. */
#ifndef API_API_H
#define API_API_H

#include <offlet/offlet.h>
#include <pthread.h>

#include "common/loader/session.h"

extern pthread_mutex_t api_lock;

static inline void unlock_p(pthread_mutex_t **lock)
{
	pthread_mutex_unlock(*lock);
}

/* Takes api_lock, and holds it until the end of the enclosing block. */
#define hold_api_lock()                                                    \
	pthread_mutex_t *held_ cleanup(unlock_p) __attribute__((unused)) = \
		(pthread_mutex_lock(&api_lock), &api_lock)

/* What the program has asked for its next hyplet */
struct settings {
	struct ranges ranges;
	void *stack;
	size_t stack_size;
	uint64_t memory_limit;
	uint64_t budget_ns;
	bool unguarded;
	char name[HYPLET_NAME_SIZE];
};

extern struct settings settings;

/* A hyplet of this program's, with a thread that waits for its wakes and its faults */
struct assignment {
	struct assignment *next;
	hyp_function function; /* NULL once a thread has begun to unassign it */
	struct session session;
	pthread_t listener;
	bool running;
	uint64_t wakes; /* the task's count of them, as the listener last saw it */
	uint64_t mishaps; /* likewise, for runaways and faults */
};

extern struct assignment *assignments;

/*
 * Makes a task, seals @function with @needs and the program's mappings, and starts it. @rpc_table
 * is a hypRPC server's table of functions, and otherwise NULL. Call these two without the lock.
 */
int assignment_start(struct hyplet_config *config, hyp_function function, struct ranges *needs,
		     const hyp_function *rpc_table, struct assignment **ret);
void assignment_end(struct assignment *assignment);

/* listener.c */
int listener_start(struct assignment *assignment);
int thread_start(pthread_t *thread, void *(*function)(void *), void *argument);

/* flush_prints.c: moves the hyplet's prints out of its ring, to wait for print_hyp(). */
int flush_prints(struct assignment *assignment);

/*
 * walk.c: checks @function and all that it calls, and adds the memory that they need to @needs.
 * It doesn't need the lock.
 */
int walk_function(hyp_function function, bool online, struct ranges *needs);

#endif
