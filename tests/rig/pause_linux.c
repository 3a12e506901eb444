// SPDX-License-Identifier: GPL-2.0-only
/*
 * Under --icount all CPUs take turns on one clock, so each instruction of Linux's pauses a held
 * core. On a board none does. A write of N to the parameter pause_linux_ms puts the writer's CPU to
 * sleep for N ms, timers and all. If that is Linux's only CPU, the held core has the whole clock.
 */
#include <linux/module.h>
#include <asm/arch_timer.h>

#include "buses/rig_devices.h"

/* A held core takes Linux for dead after a second. */
#define LONGEST_PAUSE_MS 500

static int pause_linux(const char *text, const struct kernel_param *unused)
{
	u64 physical, virtual, ticks, end;
	unsigned long flags;
	unsigned int ms;

	if (kstrtouint(text, 0, &ms) || ms > LONGEST_PAUSE_MS)
		return -EINVAL;
	ticks = (u64)ms * arch_timer_get_cntfrq() / MSEC_PER_SEC;

	/* A masked interrupt still ends a WFI, so put off both timers that Linux may be using. */
	local_irq_save(flags);
	physical = read_sysreg(cntp_cval_el0);
	virtual = read_sysreg(cntv_cval_el0);
	end = rig_ticks() + ticks;
	write_sysreg(end, cntv_cval_el0);
	write_sysreg(read_sysreg(cntpct_el0) + ticks, cntp_cval_el0);
	isb();
	while (rig_ticks() < end)
		wfi();
	write_sysreg(physical, cntp_cval_el0);
	write_sysreg(virtual, cntv_cval_el0);
	local_irq_restore(flags);
	return 0;
}
module_param_call(pause_linux_ms, pause_linux, NULL, NULL, 0200);
