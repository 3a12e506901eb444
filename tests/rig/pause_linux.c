// SPDX-License-Identifier: GPL-2.0-only
/*
 * Under --icount all CPUs take turns on one clock, so each instruction of Linux's pauses a held
 * core. On a board none does. A write of N to the parameter pause_linux_ms puts the writer's CPU to
 * sleep for N ms, timers and all. If that is Linux's only CPU, the held core has the whole clock.
 */
#include <linux/module.h>

#include "rig_cpu.h"

/* A held core takes Linux for dead after a second. */
#define LONGEST_PAUSE_MS 500

#ifdef CONFIG_ARM64
/* A masked interrupt still ends a WFI, so put off both timers that Linux may be using. */
static void sleep_for(u64 ticks)
{
	u64 physical = read_sysreg(cntp_cval_el0), virtual = read_sysreg(cntv_cval_el0);
	u64 end = rig_ticks() + ticks;

	write_sysreg(end, cntv_cval_el0);
	write_sysreg(read_sysreg(cntpct_el0) + ticks, cntp_cval_el0);
	isb();
	while (rig_ticks() < end)
		rig_await_interrupt();
	write_sysreg(physical, cntp_cval_el0);
	write_sysreg(virtual, cntv_cval_el0);
}
#else
#include <asm/sbi.h>

/* Firmware's timer can't be read back. It is left expired, and Linux's handler sets it anew. */
static void sleep_for(u64 ticks)
{
	unsigned long enabled = csr_swap(CSR_IE, IE_TIE);
	u64 end = rig_ticks() + ticks;

	sbi_ecall(SBI_EXT_TIME, SBI_EXT_TIME_SET_TIMER, end, 0, 0, 0, 0, 0);
	while (rig_ticks() < end)
		rig_await_interrupt();
	csr_write(CSR_IE, enabled);
}
#endif

static int pause_linux(const char *text, const struct kernel_param *unused)
{
	unsigned long flags;
	unsigned int ms;

	if (kstrtouint(text, 0, &ms) || ms > LONGEST_PAUSE_MS)
		return -EINVAL;
	local_irq_save(flags);
	sleep_for((u64)ms * rig_ticks_a_second() / MSEC_PER_SEC);
	local_irq_restore(flags);
	return 0;
}
module_param_call(pause_linux_ms, pause_linux, NULL, NULL, 0200);
