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

/* From @least up to but not including @most. random() starts from the same seed in every run. */
static inline uint64_t pick(uint64_t least, uint64_t most)
{
	return least + ((uint64_t)random() << 31 | random()) % (most - least);
}

#endif
