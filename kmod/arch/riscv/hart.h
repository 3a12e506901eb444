/* SPDX-License-Identifier: GPL-2.0-only */
/* What this folder's files share among themselves. */
#ifndef RISCV_HART_H
#define RISCV_HART_H

#include "arch.h"

#define ASID_FIELD (SATP_ASID_MASK << SATP_ASID_SHIFT)

/* The idle table has ASID 0. Linux runs nothing on the hart, so all the others are free. */
#define FIRST_ASID 1ULL

/* hart_entry.S. The first is entered with the MMU off, and goes on at the second. */
extern const char hyplet_hart_start[], hyplet_hart_entry[];

/* hart_space.c */
u64 table_register(const struct arch_space *space);

/* What hart_entry.S calls, on the held hart */
void __noreturn arch_core_entry(void);
void __noreturn arch_kernel_fault(void);
long budget_timer_expired(struct arch_frame *frame);
void budget_timer_resume(struct arch_frame *frame);

/* Linux's own code, such as a GPIO driver's, reaches some of its variables through gp. */
static __always_inline u64 kernel_global_pointer(void)
{
	u64 value;

	asm("mv %0, gp" : "=r"(value));
	return value;
}

#endif
