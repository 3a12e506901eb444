/* SPDX-License-Identifier: MIT */
/* How a hyplet finds its table of services, and what a process can add to its own table. */
#ifndef HYPLET_SERVICES_H
#define HYPLET_SERVICES_H

#include "services/table.h"

/* A hyplet in a file of its own has this pointer, in stubs.c, and the loader sets it. */
extern const struct hyp_services *hyp_services __attribute__((visibility("hidden")));

/*
 * A hyplet that links hyp_next() has a stamp of this name. Its absence proves something only if the
 * declaration of hyp_services has SERVICES_MARK_NEXT as its initial value; release 0.1.0 left 0.
 */
#define SERVICES_NEXT_STAMP "hyp_next"
#define SERVICES_MARK_NEXT 1

/* Likewise for hyp_output_at() */
#define SERVICES_EDGES_STAMP "hyp_output_at"

/* What that pointer starts as, and stays in a unit test. It is in standalone.c. */
extern const struct hyp_services hyp_standalone_services __attribute__((visibility("hidden")));

/* The table of this program or library, in services.c */
extern const struct hyp_services hyp_own_services __attribute__((visibility("hidden")));

/* libofflet has the stubs and the table together, so there it needs no pointer. */
#ifdef HYP_IN_LIBRARY
#define SERVICES (&hyp_own_services)
#else
#define SERVICES hyp_services
#endif

struct hyplet_shared;

/*
 * For the thread and simulate runtimes, whose hyplets run in this process: the rings and the clock
 * of the hyplet that the calling thread runs from now on.
 */
void services_run_locally(struct hyplet_shared *shared, long (*gettime)(void));

/* For a simulation, which can afford to wait: call @make_room before each row and each print. */
void services_make_room_with(void (*make_room)(void));

/* Likewise, call @refill before each hyp_take(). */
void services_refill_with(void (*refill)(void));

/* After a failed assert(), call @leave, which jumps out of the calling thread's hyplet. */
void services_leave_assertions_with(void (*leave)(uint64_t pc));

#endif
