/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* processor.h, where the module has no port. There a hyplet always runs in a thread. */
#ifndef SERVICES_ARCH_PROCESSOR_OTHER_H
#define SERVICES_ARCH_PROCESSOR_OTHER_H

static inline struct hyplet_shared *arch_calling_task(void)
{
	return NULL;
}

static inline u64 arch_read_counter(void)
{
	__builtin_trap();
}

static inline void arch_trap_for_assertion(void)
{
	__builtin_trap();
}

#endif
