/* SPDX-License-Identifier: GPL-2.0-only */
/* What firmware's tables say of the board, and what this folder's files share among themselves. */
#ifndef ARM64_BOARD_H
#define ARM64_BOARD_H

#include "arch.h"

#define ASID_FIELD GENMASK(63, 48)

/* Any use of per-CPU data then faults, and fails one task instead of corrupting another CPU's. */
#define NO_PER_CPU_AREA BIT_ULL(55)

/* It is never 0, so a driver that drops a lock never calls the scheduler. */
#define HELD_PREEMPT_COUNT 1

enum controller { CONTROLLER_UNKNOWN, CONTROLLER_GIC2, CONTROLLER_GIC3, CONTROLLER_BCM2836 };
enum conduit { CONDUIT_NONE, CONDUIT_SMC, CONDUIT_HVC };

struct board {
	enum conduit conduit;
	enum controller controller;
	void __iomem *distributor; /* GICv2; on a Pi 3, the per-core block */
	void __iomem *cpu_interface; /* GICv2 */
	u32 timer_ppi;
	u32 counter_hz;
	const char *erratum; /* a known fault of the counter */
	void *empty_table;
	u64 empty_register; /* the same, as TTBR0 takes it */
};

extern struct board board;

/* Everything that the boot page reads with the MMU off */
struct boot_record {
	u64 release, hcr;
	u64 mair, tcr;
	u64 ttbr0, ttbr1;
	u64 sctlr, unused;
	u64 tcr2, features;
	u64 pir, pire0;
	u64 stack, task;
	u64 entry;
};

static_assert(offsetof(struct boot_record, release) == BOOT_RELEASE);
static_assert(offsetof(struct boot_record, hcr) == BOOT_HCR);
static_assert(offsetof(struct boot_record, mair) == BOOT_MAIR);
static_assert(offsetof(struct boot_record, ttbr0) == BOOT_TTBR0);
static_assert(offsetof(struct boot_record, sctlr) == BOOT_SCTLR);
static_assert(offsetof(struct boot_record, tcr2) == BOOT_TCR2);
static_assert(offsetof(struct boot_record, pir) == BOOT_PIR);
static_assert(offsetof(struct boot_record, stack) == BOOT_STACK);
static_assert(offsetof(struct boot_record, entry) == BOOT_ENTRY);
static_assert(sizeof(struct boot_record) <= BOOT_PARKED - BOOT_RECORD);

extern const char hyplet_boot_page[], hyplet_boot_pen[], hyplet_core_entry[];

/* firmware.c */
long psci_call(u64 function, u64 a, u64 b, u64 c);
int board_find_cpu(unsigned int cpu, u64 *mpidr, u64 *spin_address);

/* controller.c */
void controller_find(void);
void controller_forget(void);
int controller_map_core(struct arch_core *core, char *why);
void controller_unmap_core(struct arch_core *core);

/* boot_page.c */
void clean_to_memory(const void *start, size_t size);
int boot_page_get(struct arch_core *core, char *why);
void boot_page_avoid(void *page);
int boot_page_keep(struct arch_core *core);
void boot_page_disown(struct arch_core *core);
void boot_page_put(struct arch_core *core);
void boot_page_fill(struct arch_core *core);
bool boot_page_is_parked(void *page);
void boot_page_release(void *page, u64 order);

/* space.c */
int space_create(struct arch_space *space, unsigned int bits);
u64 table_register(const void *table);

/* On a held core */
static inline struct arch_core *this_core(void)
{
	return container_of((struct task_struct *)read_sysreg(sp_el0), struct arch_core, task);
}

/* held_cpu.c and gic.c, on the held core */
void __noreturn arch_core_entry(void);
void __noreturn arch_kernel_fault(void);
void gic_enable(const struct arch_core *core);
void gic_disable(const struct arch_core *core);

#endif
