/* SPDX-License-Identifier: GPL-2.0-only */
/* What RISC-V keeps of a hyplet's memory and of a held hart. */
#ifndef RISCV_ARCH_STATE_H
#define RISCV_ARCH_STATE_H

#include <linux/list.h>
#include <linux/sched.h>

#include "offsets.h"

/* A page table whose lower half holds only what it was given. The upper half is the kernel's. */
struct arch_space {
	u64 *root;
	u64 *task_page; /* see HYPLET_TASK_PAGE */
	struct list_head tables;
};

/* All that a hart reads before its MMU is on */
struct hart_boot {
	u64 table; /* as satp takes it */
	u64 entry;
	u64 task;
	u64 global_pointer;
};

static_assert(offsetof(struct hart_boot, table) == BOOT_TABLE);
static_assert(offsetof(struct hart_boot, entry) == BOOT_ENTRY);
static_assert(offsetof(struct hart_boot, task) == BOOT_TASK);
static_assert(offsetof(struct hart_boot, global_pointer) == BOOT_GLOBAL_POINTER);

struct arch_core {
	struct task_struct task; /* never scheduled: compiled code expects a `current` */
	unsigned int cpu;
	unsigned long hart;
	struct hart_boot *boot; /* in a page of its own, which has a physical address */
	struct arch_space idle; /* what is live while no hyplet's table is */
	bool has_asids; /* enough for every task. The hart finds that out itself. */
};

#endif
