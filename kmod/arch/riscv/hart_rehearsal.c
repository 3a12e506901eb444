// SPDX-License-Identifier: GPL-2.0-only
/* The loop of nanovisor/rehearsal.h. */
#include "hart.h"

static __always_inline bool has_bit(u64 touch, unsigned int bit)
{
	return touch & BIT(bit);
}

/*
 * Zicbop's prefetch.r and prefetch.i, which a hart without them takes for no-ops. A load won't do
 * for the kernel's code, since a function's last lines may be the last that its module has mapped.
 */
static __always_inline void prefetch_code(u64 line)
{
	asm volatile("ori zero, %0, 1\n\tori zero, %0, 0" : : "r"(line));
}

static __always_inline void load(u64 line)
{
	asm volatile("lb zero, 0(%0)" : : "r"(line));
}

static __always_inline void touch_line(u64 touch, u64 line)
{
	/* No instruction translates an address without an access, which a device would see. */
	if (has_bit(touch, TOUCH_PAGE_BIT))
		return;
	if (has_bit(touch, TOUCH_HYPLET_BIT)) {
		csr_set(CSR_SSTATUS, SR_SUM);
		load(line);
		csr_clear(CSR_SSTATUS, SR_SUM);
	} else if (has_bit(touch, TOUCH_CODE_BIT)) {
		prefetch_code(line);
	} else {
		load(line);
	}
}

/* There is one touch for each look at the counter, so that a slow touch is the last. */
noinline void arch_rehearse(const u64 *first, const u64 *end, u64 until)
{
	u64 caller = (u64)__builtin_return_address(0);
	u64 stack = (u64)__builtin_frame_address(0);
	const u64 *next = first;

	/* Signed, since the time may be before the counter began */
	while ((s64)arch_counter() < (s64)until) {
		u64 touch = *next++;
		u64 line = round_down(touch, TOUCH_LINE);

		if (has_bit(touch, TOUCH_FROM_CALLER_BIT))
			line += caller;
		if (has_bit(touch, TOUCH_FROM_STACK_BIT))
			line += stack;
		touch_line(touch, line);
		if (next == end)
			next = first;
	}
}
