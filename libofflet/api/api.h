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

/* A hyplet of this program's, with a thread that hears its news */
struct assignment {
	struct assignment *next;
	hyp_function function;
	struct session session;
	pthread_t listener;
	bool running;
	uint64_t wakes;
	uint64_t mishaps;
};

extern struct assignment *assignments;

/*
 * Make a task, seal @function with @needs and the program's mappings, and start it. @context is
 * left in the first of the shared value_addresses. Call these two without the lock.
 */
int assignment_start(struct hyplet_config *config, hyp_function function, struct ranges *needs,
		     void *context, struct assignment **ret);
void assignment_end(struct assignment *assignment);

/* events.c */
int listener_start(struct assignment *assignment);
int thread_start(pthread_t *thread, void *(*function)(void *), void *argument);

/* prints.c */
int flush_prints(struct assignment *assignment);

/* walk.c: check @function and all that it calls, and add what they need to @needs. No lock. */
int walk_function(hyp_function function, bool online, struct ranges *needs);

/*
 * A hyplet's mark on a lock has its task's id, and its count of runaways and faults: a hypRPC
 * server outlives those, but the call that took the lock doesn't.
 */
#define HELD_BY_HYPLET 0x80000000U
#define MARK_MISHAPS 0x7f000000U

static __always_inline unsigned int lock_mark(uint64_t id, uint64_t mishaps)
{
	return HELD_BY_HYPLET | (mishaps << 24 & MARK_MISHAPS) | (id & 0xffffff);
}

/* lock_wait.c: hyp_lock() for a thread. No lock. */
int lock_from_thread(hyp_spinlock *lock);

/* dispatch.c: the entry of every hypRPC server. */
long rpc_dispatch(long now_ns, long a, long b, long c, long d);

#endif
