// SPDX-License-Identifier: GPL-2.0-only
/* A held hart's first and last steps, and its changes of page table. */
#include "hart.h"

#define COUNTER_TIME BIT(1) /* in scounteren */
#define THEAD_VECTORS GENMASK(24, 23) /* in sstatus, for a C906 or C910 */

/* U-mode gets floating point and the time. Vectors and the other counters trap. */
static void limit_user_mode(void)
{
	csr_clear(CSR_SSTATUS, SR_SIE | SR_SPIE | SR_SPP | SR_SUM | SR_FS | SR_VS | THEAD_VECTORS);
	csr_set(CSR_SSTATUS, SR_FS_INITIAL);
	csr_write(CSR_SCOUNTEREN, COUNTER_TIME);
	/* These still hold the numbers of the last process that Linux ran here. */
	hyplet_clear_floats();
}

/* The bits of satp that a hart lacks read as 0. A U54 or a U74 has none for an ASID. */
static bool has_asid_for_each_task(void)
{
	u64 table = csr_swap(CSR_SATP, csr_read(CSR_SATP) | ASID_FIELD);
	u64 highest = (csr_swap(CSR_SATP, table) & ASID_FIELD) >> SATP_ASID_SHIFT;

	flush_own_tlb();
	return highest >= HYPLET_CORE_TASKS;
}

/* Without this interrupt an endless hyplet would keep the hart, so try it before any task. */
static bool timer_interrupts(void)
{
	u64 give_up = arch_counter() + board.counter_hz;
	bool seen = false;

	/* sstatus.SIE masks it in S-mode, and not in U-mode. */
	csr_write(CSR_SIE, IE_TIE);
	arch_timer_set(0);
	while (!seen && arch_counter() < give_up)
		seen = timer_is_pending();
	arch_timer_clear();
	return seen;
}

void __noreturn arch_core_entry(void)
{
	struct arch_core *core = this_core();

	limit_user_mode();
	core->has_asids = has_asid_for_each_task();
	nanovisor_main(core, timer_interrupts());
}

void __noreturn arch_core_leave(struct arch_core *core)
{
	csr_write(CSR_SIE, 0);
	arch_timer_clear();
	mb(); /* all stores are out before firmware tells Linux that the hart has stopped */
	for (;;)
		firmware_call(SBI_EXT_HSM, SBI_EXT_HSM_HART_STOP, 0, 0, 0);
}

void switch_memory(struct arch_loaded *loaded, const struct arch_frame *frame)
{
	csr_write(CSR_SATP, frame->table);
	if (!this_core()->has_asids)
		flush_own_tlb();
	/* Whether that hyplet has returned, faulted or been interrupted */
	if (loaded->is_secret)
		hyplet_clear_floats();
	loaded->frame = frame;
	loaded->is_secret = frame->is_secret;
}

void arch_unload_memory(const struct arch_frame *frame)
{
	csr_write(CSR_SATP, this_core()->boot->table);
	flush_own_tlb();
}

/* Not every hart has a prefetch, so these are loads. */
void arch_warm(const void *start, size_t size)
{
	for (size_t at = 0; at < size; at += TOUCH_LINE)
		READ_ONCE(*(const u8 *)(start + at));
}

/* A hart that Linux has no per-CPU data for is never held, so it can always queue for a lock. */
void arch_set_with_retries(arch_pin_setter *set, void *chip, unsigned int offset, int level)
{
	set(chip, offset, level);
}

/* arch_routing_check() refuses every task that would poll for a device's interrupt. */
bool arch_irq_take(u32 number)
{
	return false;
}

void arch_irq_done(u32 number)
{
}
