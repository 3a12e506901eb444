// SPDX-License-Identifier: GPL-2.0-only
/*
 * Private page tables. They have as many levels as the running kernel's, which chooses Sv39, Sv48
 * or Sv57 at boot. Their entries are built from its own protections, which know of makers' own
 * bits.
 */
#include <linux/mm.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>

#include "hart.h"
#include "support/support.h"

#define LEVEL_BITS 9
#define HALF_OF_ROOT (PTRS_PER_PGD / 2)

static u64 *add_page(struct arch_space *space)
{
	u64 *page = page_alloc();

	if (page)
		list_add(&virt_to_page(page)->lru, &space->tables);
	return page;
}

int arch_space_create(struct arch_space *space)
{
	INIT_LIST_HEAD(&space->tables);
	space->root = add_page(space);
	if (!space->root)
		return -ENOMEM;
	/*
	 * One root serves both halves. The kernel's own is not exported, but each process has a
	 * copy of its upper half. Linux fills that in at boot, so this copy stays true.
	 */
	memcpy(space->root + HALF_OF_ROOT, current->active_mm->pgd + HALF_OF_ROOT,
	       HALF_OF_ROOT * sizeof(*space->root));
	space->task_page = add_page(space);
	if (!space->task_page)
		return -ENOMEM;
	return arch_space_map(space, HYPLET_TASK_PAGE, virt_to_page(space->task_page), ARCH_READ);
}

static pgprot_t protection(enum arch_access access)
{
	switch (access) {
	case ARCH_READ_EXECUTE:
		return PAGE_READ_EXEC;
	case ARCH_READ_WRITE:
		/* Some harts fault at the first write to a page that isn't marked as dirty. */
		return __pgprot(pgprot_val(PAGE_WRITE) | _PAGE_DIRTY);
	case ARCH_EXECUTE:
		return PAGE_EXEC;
	default:
		return PAGE_READ;
	}
}

int arch_space_map(struct arch_space *space, u64 address, struct page *page,
		   enum arch_access access)
{
	u64 *table = space->root, *entry;

	if (address >> PGDIR_SHIFT >= HALF_OF_ROOT)
		return -EINVAL;
	for (unsigned int shift = PGDIR_SHIFT;; shift -= LEVEL_BITS) {
		entry = &table[address >> shift & GENMASK(LEVEL_BITS - 1, 0)];
		if (shift == PAGE_SHIFT)
			break;
		if (!*entry) {
			u64 *next = add_page(space);

			if (!next)
				return -ENOMEM;
			*entry = pgd_val(pfn_pgd(virt_to_pfn(next), PAGE_TABLE));
		}
		table = pfn_to_virt(__page_val_to_pfn(*entry));
	}
	if (*entry)
		return -EEXIST;
	*entry = pte_val(pfn_pte(page_to_pfn(page), protection(access)));
	return 0;
}

/* No hart may have the table loaded or cached. */
void arch_space_destroy(struct arch_space *space)
{
	struct page *table, *next;

	if (!space->root)
		return;
	list_for_each_entry_safe(table, next, &space->tables, lru) {
		list_del(&table->lru);
		page_free(page_address(table));
	}
	space->root = NULL;
}

/* A hart's instruction cache is its own to flush, which it does when it takes the code in. */
void arch_text_written(void *page)
{
}

void arch_text_complete(void)
{
	/* Pairs with the fence.i in arch_catch_up_with_linux(). */
	smp_wmb();
}

u64 table_register(const struct arch_space *space)
{
	return satp_mode | virt_to_pfn(space->root);
}

void arch_frame_init(struct arch_frame *frame, const struct arch_space *space,
		     const struct hyplet_seal *seal, u64 shared_address)
{
	frame->stack_top = round_down(seal->stack_top, 16);
	frame->stack_bottom = seal->stack_bottom;
	frame->return_address = ARCH_STUB_ADDRESS;
	frame->entry = seal->entry;
	frame->thread_pointer = seal->thread_pointer | HYPLET_THREAD_POINTER_MARK;
	/* A hyplet that is part of a program may reach its variables through the program's gp. */
	frame->global_pointer = seal->encrypted ? 0 : current_pt_regs()->gp;
	frame->table = table_register(space);
	*space->task_page = shared_address;
}

void arch_frame_bind(struct arch_frame *frame, struct arch_core *core, unsigned int slot)
{
	frame->task = (u64)&core->task;
	frame->kernel_gp = kernel_global_pointer();
	frame->table = (frame->table & ~ASID_FIELD) | (FIRST_ASID + slot) << SATP_ASID_SHIFT;
}
