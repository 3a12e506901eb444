// SPDX-License-Identifier: GPL-2.0-only
/* A held core's first and last steps, and the meaning of its exceptions. */
#include <uapi/linux/psci.h>
#include <asm/arch_timer.h>
#include <asm/percpu.h>

#include "board.h"

#define MDSCR_TRAP_DCC BIT(12)
#define SLOWEST_EVENT_STREAM (ARCH_TIMER_VIRT_EVT_EN | ARCH_TIMER_EVT_TRIGGER_MASK)
#define STACK_GUARD SZ_1M

/* The two tables have different geometries, so neither may be live while TCR changes. */
static void replace_lower_half(u64 tcr, u64 table)
{
	write_sysreg(board.empty_register, ttbr0_el1);
	isb();
	write_sysreg(tcr, tcr_el1);
	isb();
	asm volatile("tlbi vmalle1");
	dsb(nsh); /* completes the flush */
	write_sysreg(table, ttbr0_el1);
	isb();
}

/* EL0 gets floating point and the counter. SVE, SME, debug and the performance counters trap. */
static void limit_el0(void)
{
	u64 pmu = read_sysreg(id_aa64dfr0_el1) >> ID_AA64DFR0_EL1_PMUVer_SHIFT & 0xf;
	u64 amu = read_sysreg(id_aa64pfr0_el1) >> ID_AA64PFR0_EL1_AMU_SHIFT & 0xf;

	write_sysreg(CPACR_EL1_FPEN_EL0EN | CPACR_EL1_FPEN_EL1EN, cpacr_el1);
	write_sysreg(ARCH_TIMER_USR_VCT_ACCESS_EN, cntkctl_el1);
	write_sysreg(MDSCR_TRAP_DCC, mdscr_el1);
	if (pmu && pmu != 0xf)
		write_sysreg(0, pmuserenr_el0);
	if (amu)
		write_sysreg_s(0, SYS_AMUSERENR_EL0);
	isb();
}

/* Without this interrupt an endless hyplet would keep the core, so try it before any task. */
static bool timer_interrupts(void)
{
	u64 give_up = arch_counter() + board.counter_hz;
	bool seen = false;

	arch_timer_set(0);
	write_timer(ARCH_TIMER_CTRL_ENABLE, cntv_ctl_el0, REG_CNTV_CTL_EL02);
	while (!seen && arch_counter() < give_up)
		seen = read_sysreg(isr_el1) & ISR_IRQ;
	arch_timer_clear();
	return seen;
}

void __noreturn arch_core_entry(void)
{
	struct arch_core *core = this_core();

	set_my_cpu_offset(core->per_cpu_offset);
	write_sysreg(hyplet_vectors, vbar_el1);
	replace_lower_half(core->tcr, board.empty_register);
	limit_el0();
	gic_enable(core);
	nanovisor_main(core, timer_interrupts());
}

void __noreturn arch_kernel_fault(void)
{
	nanovisor_recover(this_core(), read_sysreg(elr_el1), read_sysreg(far_el1));
}

static void __noreturn power_off(void)
{
	for (;;) {
		register u64 x0 asm("x0") = PSCI_0_2_FN_CPU_OFF;

		if (board.conduit == CONDUIT_HVC)
			asm volatile("hvc #0" : "+r"(x0) : : "x1", "x2", "x3", "memory");
		else
			asm volatile("smc #0" : "+r"(x0) : : "x1", "x2", "x3", "memory");
	}
}

void __noreturn arch_core_leave(struct arch_core *core)
{
	void (*pen)(u64 sctlr) = (void *)core->pen;

	write_timer(0, cntv_ctl_el0, REG_CNTV_CTL_EL02);
	isb();
	gic_disable(core);
	dsb(sy); /* all stores are out before the caches go off */
	isb(); /* and any error that they raised is seen */
	/* With one pending, firmware replays CPU_OFF until it gives up and panics. */
	arch_take_bus_error();
	if (!core->reserved)
		power_off();
	/* Some chips lose an event between clusters, so let the pen wake by itself now and then. */
	write_sysreg(SLOWEST_EVENT_STREAM, cntkctl_el1);
	replace_lower_half(core->boot_tcr, core->boot_table);
	pen(read_sysreg(sctlr_el1) & ~(SCTLR_ELx_M | SCTLR_ELx_C));
	unreachable();
}

void arch_unload_memory(const struct arch_frame *frame)
{
	write_sysreg(board.empty_register, ttbr0_el1);
	isb();
	asm volatile("tlbi aside1, %0" : : "r"(frame->table & ASID_FIELD));
	dsb(nsh); /* completes the flush, before Linux hears that it may free the tables */
	isb();
}

void arch_warm(const void *start, size_t size)
{
	for (size_t at = 0; at < size; at += 64)
		asm volatile("prfm pldl2keep, [%0]" : : "r"(start + at));
}

void arch_explain(const struct arch_frame *frame, u64 syndrome, u64 pc, struct hyplet_fault *fault)
{
	u64 address = read_sysreg(far_el1);

	/* A later fault of an offlet's might report it, since not every fault replaces it. */
	write_sysreg(0, far_el1);
	fault->pc = pc;
	if (syndrome == SYNDROME_BUDGET) {
		fault->reason = HYPLET_RUNAWAY;
		return;
	}
	switch (ESR_ELx_EC(syndrome)) {
	case ESR_ELx_EC_SVC64:
		fault->reason = HYPLET_SYSCALL;
		fault->pc -= 4;
		break;
	case ESR_ELx_EC_DABT_LOW:
		fault->address = address;
		/* The subtraction wraps, so this holds only just below the stack. */
		if (frame->stack_bottom - 1 - address < STACK_GUARD)
			fault->reason = HYPLET_STACK_OVERFLOW;
		else
			fault->reason = HYPLET_BAD_ACCESS;
		break;
	case ESR_ELx_EC_SP_ALIGN:
		fault->reason = HYPLET_BAD_ACCESS;
		break;
	case ESR_ELx_EC_IABT_LOW:
	case ESR_ELx_EC_PC_ALIGN:
		fault->address = address;
		fault->reason = HYPLET_BAD_JUMP;
		break;
	case ESR_ELx_EC_FP_ASIMD:
	case ESR_ELx_EC_FP_EXC64:
		fault->reason = HYPLET_FLOATING_POINT;
		break;
	case ESR_ELx_EC_BRK64:
		if ((syndrome & ESR_ELx_BRK64_ISS_COMMENT_MASK) == HYPLET_ASSERTION_BRK)
			fault->reason = HYPLET_ASSERTION;
		else
			fault->reason = HYPLET_BREAKPOINT;
		break;
	default:
		fault->reason = HYPLET_BAD_INSTRUCTION;
	}
}
