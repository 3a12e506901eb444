// SPDX-License-Identifier: MIT
/* Counts on its outputs. After so many calls it overwrites all that it can write, and faults. */
#include <offlet/hyplet.h>
#include <stddef.h>

#include "uapi/abi.h"

#define SCRIBBLE 0x5a5a5a5a5a5a5a5aL
#define STACK_WORDS (200 * 1024 / sizeof(long))
#define PAGE_MASK (~4095UL)

HYP_PARAM(long, after, 500);
HYP_PARAM(long, scribbles, 1);
HYP_VALUE(long, calls);
HYP_VALUE(long, seen);

/* The linker's name for the end of the hyplet's variables */
extern char end_of_data[] __asm__("_end") __attribute__((visibility("hidden")));

static void scribble(unsigned long from, unsigned long to)
{
	for (; from + sizeof(long) <= to; from += sizeof(long))
		*(volatile long *)from = SCRIBBLE;
}

static __attribute__((noinline)) void scribble_everywhere(void)
{
	unsigned long rings =
		(unsigned long)hyp_to_send() - offsetof(struct hyplet_shared, to_send);
	long stack[STACK_WORDS];

	scribble((unsigned long)stack, (unsigned long)(stack + STACK_WORDS));
	scribble(rings, rings + sizeof(struct hyplet_shared));
	scribble((unsigned long)&after & PAGE_MASK, (unsigned long)end_of_data);
}

long step(long now_ns, long inputs, long changed, long unused)
{
	seen = inputs;
	if (++calls <= after)
		return calls % 4;
	if (scribbles)
		scribble_everywhere();
	*(volatile long *)0x123450000 = 1;
	return 0;
}
