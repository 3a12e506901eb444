/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* processor.h, for arm64. */
#ifndef SERVICES_ARCH_PROCESSOR_ARM64_H
#define SERVICES_ARCH_PROCESSOR_ARM64_H

#include "uapi/abi.h"

/* The module puts the address in a register that Linux leaves at 0 for its 64-bit threads. */
static inline struct hyplet_shared *arch_calling_task(void)
{
	struct hyplet_shared *shared;

	__asm__("mrs %0, tpidrro_el0" : "=r"(shared));
	return shared;
}

/* Without the isb, the core could read the counter before it has finished the code ahead of it. */
static inline u64 arch_read_counter(void)
{
	u64 ticks;

	__asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks) : : "memory");
	return ticks;
}

static inline void arch_trap_for_assertion(void)
{
	__asm__ volatile("brk %0" : : "i"(HYPLET_ASSERTION_BRK) : "memory");
}

#endif
