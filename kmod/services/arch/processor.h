/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * All that the code inside a hyplet needs from the processor. The same code also runs in Linux's
 * threads, so it has to be able to ask where it is.
 */
#ifndef SERVICES_ARCH_PROCESSOR_H
#define SERVICES_ARCH_PROCESSOR_H

#include "include/freestanding.h"

struct hyplet_shared;

/* The shared page of the task whose hyplet the module has called. NULL in Linux's threads. */
static inline struct hyplet_shared *arch_calling_task(void);

/* The counter behind the task's clock. Use it only where arch_calling_task() gives a task. */
static inline u64 arch_read_counter(void);

/* End the call, as one whose assert() has failed. Likewise only where there is a task. */
static inline void arch_trap_for_assertion(void);

#if defined(__aarch64__)
#include "processor_arm64.h"
#elif defined(__riscv)
#include "processor_riscv.h"
#else
#include "processor_other.h"
#endif

#endif
