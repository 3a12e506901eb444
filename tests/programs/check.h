/* SPDX-License-Identifier: MIT */
/*
 * For test programs that run in a guest: each is a table of scenarios, chosen by the first
 * argument.
 */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <errno.h>
#include <offlet/offlet.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition)                                                                    \
	do {                                                                                \
		if (!(condition)) {                                                         \
			fprintf(stderr, "%s:%d: %s (%s)\n", __FILE__, __LINE__, #condition, \
				hyp_error());                                               \
			_exit(1);                                                           \
		}                                                                           \
	} while (0)

/* The guest's own time-out ends a wait that never does. */
#define AWAIT(condition)       \
	while (!(condition)) { \
		usleep(2000);  \
	}

#define PAGE_ALIGNED __attribute__((aligned(16384)))

struct scenario {
	const char *name;
	void (*run)(const char *argument);
};

static volatile sig_atomic_t caught;

static inline void note_signal(int number)
{
	caught = number;
}

static inline void catch_faults(void)
{
	static const int numbers[] = { SIGABRT, SIGSEGV, SIGILL, SIGSYS, SIGXCPU, SIGFPE, SIGTRAP };

	for (size_t i = 0; i < sizeof(numbers) / sizeof(numbers[0]); i++)
		signal(numbers[i], note_signal);
}

static inline struct hyp_status status_of(hyp_function function)
{
	struct hyp_status status;

	CHECK(!hyp_status(function, &status));
	return status;
}

static inline int run_scenario(const struct scenario *scenarios, int argc, char **argv)
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	for (; argc > 1 && scenarios->name; scenarios++) {
		if (!strcmp(scenarios->name, argv[1])) {
			scenarios->run(argc > 2 ? argv[2] : "");
			puts("passed");
			return 0;
		}
	}
	return 2;
}

#endif
