/* SPDX-License-Identifier: MIT */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>
#undef fail

/* cmocka's own fail_msg() needs the macro fail(), whose name the product has a use for. */
#undef fail_msg
#define fail_msg(format, ...) (print_error(format "\n", ##__VA_ARGS__), _fail(__FILE__, __LINE__))

/* For a test of random sets of tasks, whose own show_set() prints the one that has failed */
#define require(condition, ...)                \
	do {                                   \
		if (!(condition)) {            \
			show_set();            \
			fail_msg(__VA_ARGS__); \
		}                              \
	} while (0)

/* From @least up to but not including @most. random() starts from the same seed in every run. */
static inline uint64_t pick(uint64_t least, uint64_t most)
{
	if (least >= most)
		abort();
	return least + ((uint64_t)random() << 31 | random()) % (most - least);
}

/* Likewise, but each power of two is about as likely as any other. @least is not 0. */
static inline uint64_t pick_scale(uint64_t least, uint64_t most)
{
	uint64_t from = least << pick(0, 64 - __builtin_clzll((most - 1) / least));

	return pick(from, 2 * from < most ? 2 * from : most);
}

/* How many rounds a property gets: @in_ci, or OFFLET_ROUNDS_TIMES times as many */
static inline unsigned int rounds(unsigned int in_ci)
{
	const char *times = getenv("OFFLET_ROUNDS_TIMES");

	return times ? in_ci * strtoul(times, NULL, 10) : in_ci;
}

#endif
