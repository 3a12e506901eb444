/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* processor.h, for RISC-V. */
#ifndef SERVICES_ARCH_PROCESSOR_RISCV_H
#define SERVICES_ARCH_PROCESSOR_RISCV_H

#include "uapi/abi.h"

/* No register is free for the address, so the module marks tp, and maps a page that holds it. */
static inline struct hyplet_shared *arch_calling_task(void)
{
	unsigned long thread_pointer;

	__asm__("mv %0, tp" : "=r"(thread_pointer));
	if (!(thread_pointer & HYPLET_THREAD_POINTER_MARK))
		return NULL;
	return *(struct hyplet_shared *const *)HYPLET_TASK_PAGE;
}

static inline u64 arch_read_counter(void)
{
	u64 ticks;

	__asm__ volatile("rdtime %0" : "=r"(ticks) : : "memory");
	return ticks;
}

/* An ebreak carries no number, so a register tells this one from __builtin_trap()'s. */
static inline void arch_trap_for_assertion(void)
{
	register long mark __asm__("a0") = HYPLET_ASSERTION_MARK;

	__asm__ volatile("ebreak" : : "r"(mark) : "memory");
}

#endif
