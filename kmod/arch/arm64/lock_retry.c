// SPDX-License-Identifier: GPL-2.0-only
/*
 * Lets a core that nr_cpus= has left with no per-CPU data call a driver that takes a spinlock.
 *
 * To take a free lock, or to be the first that waits for it, needs no such data. A second waiter
 * joins a queue, in a node of its own CPU's, and on this core the first look at that node faults.
 * The lock is then just as others had it, so the call can be dropped and made again.
 */
#include <asm/esr.h>
#include <asm/percpu.h>

#include "board.h"

/*
 * Those who queue go first, so this core could wait for ever. After so many tries its task fails,
 * and its neighbours go on. In the lab, the lock's holder is a virtual CPU, which may be paused.
 */
#ifdef HYPLET_LAB
#define MOST_TRIES 1000000
#else
#define MOST_TRIES 10000
#endif

/* In entry.S. It returns 0, or the pc at which @function faulted. */
u64 hyplet_try_call(void *first, unsigned int second, int third, void *function);
void __noreturn hyplet_kernel_fault(void);

/* Linux doesn't export where its nodes are, so see where a wait for a lock of our own faults. */
static bool is_queue_node(const struct arch_core *core, u64 address)
{
	struct qspinlock lock = __ARCH_SPIN_LOCK_UNLOCKED;

	return hyplet_try_call(&lock, _Q_LOCKED_VAL | _Q_PENDING_VAL, 0, core->wait_for_lock) &&
	       read_sysreg(far_el1) == address;
}

static bool may_try_again(struct arch_core *core, u64 address)
{
	bool is_data_fault = ESR_ELx_EC(read_sysreg(esr_el1)) == ESR_ELx_EC_DABT_CUR;

	/* The driver had counted itself in, and never got to count itself out. */
	core->task.thread_info.preempt.count = HELD_PREEMPT_COUNT;
	return is_data_fault && is_queue_node(core, address);
}

void arch_set_with_retries(arch_pin_setter *set, void *chip, unsigned int offset, int level)
{
	u64 pc, address;

	/* Linux makes outputs safe through the same pointer, on CPUs that can queue. */
	if (__my_cpu_offset != NO_PER_CPU_AREA) {
		set(chip, offset, level);
		return;
	}
	for (unsigned int tries = 1;; tries++) {
		pc = hyplet_try_call(chip, offset, level, set);
		if (likely(!pc))
			return;
		address = read_sysreg(far_el1);
		if (!may_try_again(this_core(), address) || tries == MOST_TRIES)
			break;
		cpu_relax();
	}
	write_sysreg(pc, elr_el1);
	write_sysreg(address, far_el1);
	hyplet_kernel_fault();
}
