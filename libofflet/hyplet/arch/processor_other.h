/* SPDX-License-Identifier: MIT */
/* processor.h, where the module has no port. There a hyplet always runs in a thread. */
#ifndef HYPLET_ARCH_PROCESSOR_OTHER_H
#define HYPLET_ARCH_PROCESSOR_OTHER_H

static inline struct hyplet_shared *arch_calling_task(void)
{
	return NULL;
}

static inline uint64_t arch_read_counter(void)
{
	__builtin_trap();
}

static inline void arch_trap_for_assertion(void)
{
	__builtin_trap();
}

#endif
