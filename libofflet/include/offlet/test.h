/* SPDX-License-Identifier: MIT */
/*
 * For a unit test, which calls a hyplet as an ordinary function. With no task around it, the hyp_*
 * functions read and write one struct, and do nothing else. Prints also go to stderr, and a failed
 * assert() aborts. Parameters have their initial values, and lines have the masks that they would
 * have if all were wired. A test that is linked with -static may lose the text of both.
 *
 * Build: cc -g test.c step.c $(pkg-config --cflags --libs offlet-hyplet)
 */
#ifndef OFFLET_TEST_H
#define OFFLET_TEST_H

#include <offlet/hyplet.h>

#ifdef __cplusplus
extern "C" {
#endif

/** struct hyp_test_task - What stands in for the task. It starts as zeros. */
struct hyp_test_task {
	/* The test sets these. */
	long now_ns; /* hyp_gettime() gives it and adds 1, so that a wait for the clock ends */
	long period_ns; /* for hyp_period_ns() */
	long last_set_ns; /* for hyp_last_set_ns() */
	long last_edge_ns; /* for hyp_last_edge_ns() */
	long rows_to_take; /* hyp_take() counts it down; the test fills the columns itself */
	unsigned char received[HYP_BUS_BYTES];

	/* The hyplet sets these, and only the test clears them. */
	unsigned char to_send[HYP_BUS_BYTES];
	long rows, prints,
		wakes; /* how often it has called hyp_emit(), hyp_print() and hyp_wake() */
	long failed; /* 1 after hyp_fail() */
	long next_ns; /* what it last gave to hyp_next() */
	char last_print[384];
	long edge_count; /* those of hyp_output_at() that are waiting */
	struct {
		long at_ns, active;
	} edges[HYP_MAX_EDGES];
};

/** hyp_test() - The struct. There is one for each program or .so that holds hyplets. */
struct hyp_test_task *hyp_test(void);

/**
 * hyp_test_long() - The variable of a parameter, a value, a feed's column or a line's mask.
 *
 * Return: NULL if no long of that name is declared.
 */
long *hyp_test_long(const char *name);

/** hyp_test_double() - The same for a double. */
double *hyp_test_double(const char *name);

#ifdef __cplusplus
}
#endif

#endif
