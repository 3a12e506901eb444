// SPDX-License-Identifier: GPL-2.0-only
/*
 * Private page tables. Their geometry is the running kernel's, and their entries are built from its
 * own protections, which alone are right under LPA2 and permission indirection.
 */
#include <linux/mm.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <asm/cacheflush.h>
#include <asm/mmu_context.h>

#include "board.h"
#include "support/support.h"

#define LEVEL_BITS (PAGE_SHIFT - 3)

/*
 * The tasks of a held core use the ASIDs from this one up. Any would be correct, since Linux runs
 * no process on that core. But Linux's flushes of an ASID reach every core, and would throw out a
 * hyplet's entries too. So this keeps clear of the lowest numbers, which go to the long-lived
 * processes that start at boot, and still leaves room for every task within 8 bits.
 */
#define FIRST_ASID 0xc0ULL
static_assert(FIRST_ASID + HYPLET_CORE_TASKS <= 256, "some cores have ASIDs of only 8 bits");

static u64 *add_table(struct arch_space *space)
{
	u64 *table = page_alloc();

	if (table)
		list_add(&virt_to_page(table)->lru, &space->tables);
	return table;
}

int space_create(struct arch_space *space, unsigned int bits)
{
	INIT_LIST_HEAD(&space->tables);
	space->bits = bits;
	space->root = add_table(space);
	if (!space->root)
		return -ENOMEM;
	space->spare_root = add_table(space);
	if (!space->spare_root)
		return -ENOMEM;
	return 0;
}

int arch_space_create(struct arch_space *space)
{
	return space_create(space, 64 - (read_sysreg(tcr_el1) & TCR_T0SZ_MASK));
}

static pteval_t protection(enum arch_access access)
{
	switch (access) {
	case ARCH_READ_EXECUTE:
		return pgprot_val(PAGE_READONLY_EXEC);
	case ARCH_READ:
		return pgprot_val(PAGE_READONLY);
	case ARCH_READ_WRITE:
		/* Linux starts a page read-only to learn when it is dirtied. We take no faults. */
		return pgprot_val(PAGE_SHARED) & ~PTE_RDONLY;
	case ARCH_EXECUTE:
		return pgprot_val(PAGE_EXECONLY);
	default:
		return pgprot_val(PAGE_KERNEL_ROX) | PTE_NG;
	}
}

int arch_space_map(struct arch_space *space, u64 address, struct page *page,
		   enum arch_access access)
{
	unsigned int shift = PAGE_SHIFT + rounddown(space->bits - PAGE_SHIFT - 1, LEVEL_BITS);
	u64 *table = space->root, *entry;

	if (address >> space->bits)
		return -EINVAL;
	for (;; shift -= LEVEL_BITS) {
		entry = &table[address >> shift & GENMASK(LEVEL_BITS - 1, 0)];
		if (shift == PAGE_SHIFT)
			break;
		if (!*entry) {
			u64 *next = add_table(space);

			if (!next)
				return -ENOMEM;
			*entry = __phys_to_pte_val(virt_to_phys(next)) | PMD_TYPE_TABLE;
		}
		table = phys_to_virt(__pte_to_phys(__pte(*entry)));
	}
	if (*entry)
		return -EEXIST;
	/* Under LPA2 the bits that say "shareable" are part of the address. */
	*entry = __phys_to_pte_val(page_to_phys(page)) | (protection(access) & ~PTE_SHARED) |
		 PTE_MAYBE_SHARED;
	/* Pairs with the walker of whichever core is later given this table. */
	dsb(ishst);
	return 0;
}

/* No core may have the table loaded or cached. */
void arch_space_destroy(struct arch_space *space)
{
	struct page *table, *next;

	if (!space->bits)
		return;
	list_for_each_entry_safe(table, next, &space->tables, lru) {
		list_del(&table->lru);
		page_free(page_address(table));
	}
	space->bits = 0;
}

void arch_text_written(void *page)
{
	caches_clean_inval_pou((unsigned long)page, (unsigned long)page + PAGE_SIZE);
}

/*
 * Some instruction caches alias, so drop them whole. The broadcast reaches held cores too, and
 * makes their running tasks' next cycles cold.
 */
void arch_text_complete(void)
{
	asm volatile("ic ialluis" : : : "memory");
	dsb(ish); /* every core has dropped them */
}

u64 table_register(const void *table)
{
	return phys_to_ttbr(virt_to_phys(table));
}

void arch_frame_init(struct arch_frame *frame, const struct arch_space *space,
		     const struct hyplet_seal *seal, u64 shared_address)
{
	frame->stack_top = round_down(seal->stack_top, 16);
	frame->stack_bottom = seal->stack_bottom;
	frame->return_address = ARCH_STUB_ADDRESS;
	frame->entry = seal->entry;
	frame->pstate = PSR_MODE_EL0t | PSR_D_BIT | PSR_A_BIT | PSR_F_BIT;
	/* Loads may pass stores, which is faster, if Linux lets the hyplet's process do so. */
	frame->pstate |= current_pt_regs()->pstate & PSR_SSBS_BIT;
	frame->thread_pointer = seal->thread_pointer;
	frame->shared_address = shared_address;
	frame->table = table_register(space->root);
	memcpy(space->spare_root, space->root, PAGE_SIZE);
}

void arch_frame_bind(struct arch_frame *frame, struct arch_core *core, unsigned int slot)
{
	frame->task = (u64)&core->task;
	frame->table = (frame->table & ~ASID_FIELD) | (FIRST_ASID + slot) << 48;
}

/* The hyplet's next instruction fetch then aborts. The event wakes one that waits in WFE. */
void arch_space_cut(struct arch_space *space)
{
	for (size_t i = 0; i < PAGE_SIZE / sizeof(u64); i++)
		WRITE_ONCE(space->root[i], 0);
	/* Pairs with the walker of the core that runs the hyplet. */
	dsb(ishst);
	/* Twice, for the errata of cores such as the A55 and A76, where one can end too soon. */
	for (int i = 0; i < 2; i++) {
		asm volatile("tlbi aside1is, xzr");
		dsb(ish); /* every core has flushed before the event */
	}
	sev();
}

void arch_space_restore(struct arch_space *space)
{
	for (size_t i = 0; i < PAGE_SIZE / sizeof(u64); i++)
		WRITE_ONCE(space->root[i], space->spare_root[i]);
	/* Pairs with the walker of the core that next runs the hyplet. */
	dsb(ishst);
}

int arch_online_check(char *why)
{
	if (board.erratum)
		return refuse(why, -EOPNOTSUPP,
			      "this board's counter can misread (%s); use `runtime: thread`",
			      board.erratum);
	if (system_uses_ttbr0_pan())
		return refuse(
			why, -EOPNOTSUPP,
			"this kernel's software PAN (CONFIG_ARM64_SW_TTBR0_PAN) rules out hyplets on online cores; use a held core");
	return 0;
}
