/* SPDX-License-Identifier: MIT */
/*
 * A built hyplet holds only stubs, which call through this table into the program that loaded it.
 * So the rings' layout can change without breaking stored hyplets. The table may only grow.
 */
#ifndef HYPLET_SERVICES_H
#define HYPLET_SERVICES_H

#include <stdarg.h>
#include <stdint.h>

/* Takes the next argument, a double, as its bits. It keeps floating point out of the caller. */
typedef uint64_t (*double_reader)(va_list *args);

/* A period is ns / divisor. The stub divides, since a service may use no floating point. */
struct hyp_period {
	uint64_t ns;
	uint64_t divisor;
};

struct hyp_services {
	long (*gettime)(void);
	void (*emit)(void);
	void (*next)(long at_ns);
	long (*last_set_ns)(void);
	void (*wake)(void);
	void (*print)(const char *format, va_list *args, double_reader read_double);
	/* From HYP_ABI_OF_PERIOD on */
	struct hyp_period (*period)(void);
	/* From HYP_ABI_OF_BUSES on */
	const unsigned char *(*received)(void);
	unsigned char *(*to_send)(void);
	/* From HYP_ABI_OF_FEEDS on */
	int (*take_row)(void);
	int (*can_take)(void);
	/* From HYP_ABI_OF_EDGES on */
	void (*fail)(void);
	int (*output_at)(long at_ns, long active);
	void (*least_width)(long ns);
	long (*edges_waiting)(void);
	long (*last_edge_ns)(void);
	void (*drop_edges)(void);
	void (*want_last_call)(void);
	long (*edges_held)(void);
	/* From HYP_ABI_OF_ASSERT on. It returns only in a thread that is in no hyplet's call. */
	void (*assertion)(const char *condition, const char *file, unsigned int line,
			  const char *function);
};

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
