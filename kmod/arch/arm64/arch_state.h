/* SPDX-License-Identifier: GPL-2.0-only */
/* What arm64 keeps of a hyplet's memory and of a held core. */
#ifndef ARM64_ARCH_STATE_H
#define ARM64_ARCH_STATE_H

#include <linux/list.h>
#include <linux/sched.h>

/* A page table that holds only what it was given */
struct arch_space {
	u64 *root;
	u64 *spare_root; /* a copy, from which arch_space_restore() undoes a cut */
	unsigned int bits; /* of an address */
	struct list_head tables;
};

struct arch_core {
	struct task_struct task; /* never scheduled: compiled code expects a `current` */
	void *shadow_stack; /* if the kernel has those, its GPIO drivers push return addresses here
			     */
	unsigned int cpu;
	bool reserved; /* Linux never had it, so it is parked between uses and not powered off */
	u64 mpidr;
	u64 per_cpu_offset;
	void *wait_for_lock; /* Linux's slow path of a spinlock, for lock_retry.c */
	u64 tcr;
	u64 boot_tcr;
	u64 boot_table;
	u64 pen; /* the physical address of the loop where it parks */
	void *boot_page;
	struct arch_space identity;
	void __iomem *interrupts; /* its redistributor, or its word on a Pi 3 */
};

#endif
