/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All that the rest of the module asks of an architecture. Each folder beside this file provides
 * these functions, its own structures in arch_state.h, the hot path in call.h, and a Makefile.
 */
#ifndef ARCH_ARCH_H
#define ARCH_ARCH_H

#include "arch_state.h"
#include "call.h"

enum arch_access { ARCH_READ_EXECUTE, ARCH_READ, ARCH_READ_WRITE, ARCH_EXECUTE, ARCH_BOOT };

/* In Linux. Those with @why say there what went wrong. */
int arch_init(void);
void arch_exit(void);
u32 arch_counter_hz(void);
struct hyplet_clock_costs arch_clock_costs(void);
void arch_learn_cpu(unsigned int cpu);

int arch_core_check(unsigned int cpu, bool reserved, char *why);
int arch_core_prepare(struct arch_core *core, unsigned int cpu, bool reserved, char *why);
int arch_core_start(struct arch_core *core, char *why);
void arch_core_started(struct arch_core *core);
bool arch_core_has_left(struct arch_core *core);
void arch_core_free(struct arch_core *core);
void arch_power_off_parked(void);

int arch_space_create(struct arch_space *space);
int arch_space_map(struct arch_space *space, u64 address, struct page *page,
		   enum arch_access access);
void arch_space_destroy(struct arch_space *space);
void arch_text_written(void *page);
void arch_text_complete(void); /* once, after the last page and before any is run */
void arch_frame_init(struct arch_frame *frame, const struct arch_space *space,
		     const struct hyplet_seal *seal, u64 shared_address);
void arch_frame_bind(struct arch_frame *frame, struct arch_core *core, unsigned int slot);

/* A hyplet on an online core. To cut one off, another core empties its table. */
int arch_online_check(char *why);
struct port_outcome arch_call_online(struct arch_frame *frame, long first, const long *args);
void arch_space_cut(struct arch_space *space);
void arch_space_restore(struct arch_space *space);

/* Can a held core take a device's interrupts at all? */
int arch_routing_check(char *why);

/* The number that a held core will see for one of Linux's interrupts, or a negative errno */
long arch_routable_irq(const struct arch_core *core, unsigned int irq, char *why);

/* On a held core */
void arch_unload_memory(const struct arch_frame *frame);
void arch_warm(const void *start, size_t size);
bool arch_irq_take(u32 number);
void arch_irq_done(u32 number);
void __noreturn arch_core_leave(struct arch_core *core);

/* Anywhere. Call @set, which takes one spinlock at a time, even on a core with no per-CPU data. */
typedef void arch_pin_setter(void *chip, unsigned int offset, int level);
void arch_set_with_retries(arch_pin_setter *set, void *chip, unsigned int offset, int level);

/* The nanovisor's side. @can_preempt is false if the budget timer's interrupt doesn't arrive. */
void __noreturn nanovisor_main(struct arch_core *core, bool can_preempt);
void __noreturn nanovisor_recover(struct arch_core *core, u64 pc, u64 address);

#endif
