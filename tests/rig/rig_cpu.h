/* SPDX-License-Identifier: GPL-2.0-only */
/* What the test modules need of the processor: the counter that a held core reads, and a nap */
#ifndef RIG_CPU_H
#define RIG_CPU_H

#include <linux/types.h>

#ifdef CONFIG_ARM64
#include <asm/arch_timer.h>

static inline u64 rig_ticks(void)
{
	isb();
	return read_sysreg(cntvct_el0);
}

static inline u32 rig_ticks_a_second(void)
{
	return arch_timer_get_cntfrq();
}

static inline void rig_await_interrupt(void)
{
	wfi();
}
#else
#include <linux/delay.h>
#include <linux/processor.h>
#include <asm/csr.h>

static inline u64 rig_ticks(void)
{
	return csr_read(CSR_TIME);
}

static inline u32 rig_ticks_a_second(void)
{
	return riscv_timebase;
}

static inline void rig_await_interrupt(void)
{
	wait_for_interrupt();
}
#endif

#endif
