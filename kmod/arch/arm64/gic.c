// SPDX-License-Identifier: GPL-2.0-only
/*
 * The held core's own part of the interrupt controller. Firmware resets it at each power-on, and
 * on a GICv2 only the core itself can reach it.
 *
 * The timer gets the highest priority, and the mask lets nothing else interrupt a hyplet. A routed
 * device keeps Linux's lower priority, and is looked for between cycles with the mask opened.
 */
#include <linux/io.h>
#include <linux/irqchip/arm-gic-v3.h>

#include "board.h"

#define MASK_TIMER_ONLY 0x90
#define MASK_OPEN 0xf8
#define LOWEST_PRIORITIES 0xf0f0f0f0
#define PRIVATE_INTERRUPTS 32
#define FIRST_SPECIAL 1020
#define POLLS 1000000

#define GICC_CTLR 0x00
#define GICC_PMR 0x04
#define GICC_IAR 0x0c
#define GICC_EOIR 0x10
#define GICC_BYPASS_BITS 0x1e0
#define BCM2836_VIRTUAL_TIMER BIT(3)

/* The low registers of a GICv2's distributor and of a GICv3's second frame are alike. */
static void enable_only_timer(void __iomem *base)
{
	writel_relaxed(~0U, base + GICD_ICENABLER);
	writel_relaxed(~0U, base + GICD_ICACTIVER);
	for (int i = 0; i < PRIVATE_INTERRUPTS; i += 4)
		writel_relaxed(LOWEST_PRIORITIES, base + GICD_IPRIORITYR + i);
	writeb_relaxed(0, base + GICD_IPRIORITYR + board.timer_ppi);
	writel_relaxed(BIT(board.timer_ppi), base + GICD_ISENABLER);
}

static void wait_while(void __iomem *reg, u32 bits)
{
	for (int polls = 0; polls < POLLS && readl_relaxed(reg) & bits; polls++)
		;
}

static void set_mask(u32 mask)
{
	if (board.controller == CONTROLLER_GIC3) {
		write_sysreg_s(mask, SYS_ICC_PMR_EL1);
		dsb(sy); /* the redistributor has seen the mask */
	} else {
		writel_relaxed(mask, board.cpu_interface + GICC_PMR);
	}
}

static void enable_gic3(void __iomem *frames)
{
	writel_relaxed(readl_relaxed(frames + GICR_WAKER) & ~GICR_WAKER_ProcessorSleep,
		       frames + GICR_WAKER);
	wait_while(frames + GICR_WAKER, GICR_WAKER_ChildrenAsleep);
	writel_relaxed(~0U, frames + SZ_64K + GICR_IGROUPR0);
	enable_only_timer(frames + SZ_64K);
	wait_while(frames + GICR_CTLR, GICR_CTLR_RWP);

	write_sysreg_s(read_sysreg_s(SYS_ICC_SRE_EL1) | ICC_SRE_EL1_SRE, SYS_ICC_SRE_EL1);
	isb();
	set_mask(MASK_TIMER_ONLY);
	write_sysreg_s(0, SYS_ICC_BPR1_EL1);
	write_sysreg_s(0, SYS_ICC_CTLR_EL1); /* one write ends and deactivates an interrupt */
	write_sysreg_s(0, SYS_ICC_AP1R0_EL1);
	write_sysreg_s(1, SYS_ICC_IGRPEN1_EL1);
}

static void switch_gic2(bool on)
{
	void __iomem *control = board.cpu_interface + GICC_CTLR;

	writel_relaxed((readl_relaxed(control) & GICC_BYPASS_BITS) | on, control);
}

void gic_enable(const struct arch_core *core)
{
	if (board.controller == CONTROLLER_GIC3) {
		enable_gic3(core->interrupts);
	} else if (board.controller == CONTROLLER_GIC2) {
		enable_only_timer(board.distributor);
		set_mask(MASK_TIMER_ONLY);
		switch_gic2(true);
	} else {
		writel_relaxed(BCM2836_VIRTUAL_TIMER, core->interrupts);
	}
	dsb(sy); /* the controller has seen the writes above */
	isb();
}

void gic_disable(const struct arch_core *core)
{
	if (board.controller == CONTROLLER_GIC3) {
		writel_relaxed(~0U, core->interrupts + SZ_64K + GICR_ICENABLER0);
		wait_while(core->interrupts + GICR_CTLR, GICR_CTLR_RWP);
		write_sysreg_s(0, SYS_ICC_IGRPEN1_EL1);
	} else if (board.controller == CONTROLLER_GIC2) {
		writel_relaxed(~0U, board.distributor + GICD_ICENABLER);
		switch_gic2(false);
	} else {
		writel_relaxed(0, core->interrupts);
	}
	isb();
}

bool arch_irq_take(u32 number)
{
	u32 taken;

	/* The timer, left over from the last call, would hide every other interrupt. */
	arch_timer_clear();
	isb();
	set_mask(MASK_OPEN);
	if (board.controller == CONTROLLER_GIC3)
		taken = read_sysreg_s(SYS_ICC_IAR1_EL1);
	else
		taken = readl_relaxed(board.cpu_interface + GICC_IAR);
	set_mask(MASK_TIMER_ONLY);
	if (taken != number && (taken & GENMASK(9, 0)) < FIRST_SPECIAL)
		arch_irq_done(taken);
	return taken == number;
}

void arch_irq_done(u32 number)
{
	if (board.controller == CONTROLLER_GIC3)
		write_sysreg_s(number, SYS_ICC_EOIR1_EL1);
	else
		writel_relaxed(number, board.cpu_interface + GICC_EOIR);
	isb();
}
