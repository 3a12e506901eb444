/* SPDX-License-Identifier: MIT */
/* arch.h, for a processor that the module doesn't support. There a hyplet is always in a thread. */
#ifndef HYPLET_ARCH_THREADS_ONLY_H
#define HYPLET_ARCH_THREADS_ONLY_H

static inline struct hyplet_shared *arch_calling_task(void)
{
	return NULL;
}

static inline uint64_t arch_read_counter(void)
{
	__builtin_trap();
}

#endif
