/* SPDX-License-Identifier: GPL-2.0-only */
/* What the board has, and how its firmware is called. */
#ifndef RISCV_PLATFORM_H
#define RISCV_PLATFORM_H

#include <linux/types.h>
#include <asm/sbi.h>

#include "uapi/abi.h"

struct board {
	bool has_sstc; /* the timer is a register. Without that, firmware sets it. */
	bool can_stop_harts;
	u32 counter_hz;
	struct hyplet_clock_costs clock_costs;
	u64 resume_ticks; /* what firmware takes out of a call at each interruption */
};

extern struct board board;

/* Once the board has its counter_hz and has_sstc: fill in its clock_costs and resume_ticks. */
void board_measure_clock(void);

/* Linux's own sbi_ecall() has tracepoints, so it is not for a held hart. */
static __always_inline struct sbiret firmware_call(unsigned long extension, unsigned long function,
						   unsigned long first, unsigned long second,
						   unsigned long third)
{
	register unsigned long a0 asm("a0") = first;
	register unsigned long a1 asm("a1") = second;
	register unsigned long a2 asm("a2") = third;
	register unsigned long a6 asm("a6") = function;
	register unsigned long a7 asm("a7") = extension;

	asm volatile("ecall" : "+r"(a0), "+r"(a1) : "r"(a2), "r"(a6), "r"(a7) : "memory");
	return (struct sbiret){ .error = (long)a0, .value = (long)a1 };
}

/* In Linux. Returns a negative errno if firmware describes no such CPU. */
int platform_find_hart(unsigned int cpu, unsigned long *hart);

#endif
