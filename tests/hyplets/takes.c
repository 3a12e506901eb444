// SPDX-License-Identifier: MIT
/* For tests/bench/count.c: hyp_take() between two marks, with the five columns of a full `axes`. */
#include <offlet/hyplet.h>

HYP_FEED(long, duration_ns);
HYP_FEED(long, x);
HYP_FEED(long, y);
HYP_FEED(long, z);
HYP_FEED(long, a);

/* The plugin sees a mark at the end of its block, so a branch ends the block there. */
static inline void mark(void)
{
#ifdef __aarch64__
	__asm__ volatile("mov xzr, #0xbe0; b 1f; 1:" : : : "memory");
#elif defined(__riscv)
	__asm__ volatile("lui zero, 0xbe0; j 1f; 1:" : : : "memory");
#endif
}

long step(long now_ns, long inputs, long changed, long is_extra)
{
	mark();
	hyp_take();
	mark();
	return 0;
}
