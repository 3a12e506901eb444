// SPDX-License-Identifier: GPL-2.0-only
#include "arena.h"

#include <linux/string.h>

static void *next, *limit;

void arena_init(void *start, void *end)
{
	next = start;
	limit = end;
}

void *arena_take(u64 size)
{
	void *taken = next;

	size = round_up(size, PAGE_SIZE);
	/* The reports may lie just past the limit, so firmware might not stop an overrun. */
	if (size > (u64)(limit - next))
		__builtin_trap();
	next += size;
	return memset(taken, 0, size);
}
