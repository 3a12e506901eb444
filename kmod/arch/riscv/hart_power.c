// SPDX-License-Identifier: GPL-2.0-only
/* Start a hart outside Linux, through the SBI's HSM calls, and see that it has stopped again. */
#include <linux/delay.h>
#include <linux/io.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/vmalloc.h>
#include <asm/cpufeature.h>

#include "hart.h"
#include "support/support.h"

#define STOP_POLLS 1000

/* It is never 0, so a driver that drops a lock never calls the scheduler. */
#define HELD_PREEMPT_COUNT 1

/* A rehearsal reads a little above the stack pointer, so the stack leaves this much there. */
#define STACK_HEADROOM 256

static bool is_stopped(unsigned long hart)
{
	struct sbiret state = firmware_call(SBI_EXT_HSM, SBI_EXT_HSM_HART_STATUS, hart, 0, 0);

	return !state.error && state.value == SBI_HSM_STATE_STOPPED;
}

static int check_kernel(char *why)
{
	/* An older one adds to its root page table after boot, and a held hart has a copy. */
	if (LINUX_VERSION_CODE < KERNEL_VERSION(6, 6, 0))
		return refuse(
			why, -EOPNOTSUPP,
			"on RISC-V only Linux 6.6 and later can hold a core; install a newer kernel, or use `runtime: thread`");
	if (IS_ENABLED(CONFIG_SHADOW_CALL_STACK))
		return refuse(
			why, -EOPNOTSUPP,
			"on RISC-V a kernel with CONFIG_SHADOW_CALL_STACK can't hold a core; use one built without it, or `runtime: thread`");
	return 0;
}

int arch_core_check(unsigned int cpu, bool reserved, char *why)
{
	unsigned long hart;

	/* A GPIO driver's lock needs the per-CPU data that nr_cpus= leaves out. */
	if (cpu >= nr_cpu_ids)
		return refuse(
			why, -ENODEV,
			"Linux has no CPU %u; if nr_cpus= hides it, boot without that, since a hart needs no reserving",
			cpu);
	if (platform_find_hart(cpu, &hart))
		return refuse(
			why, -ENODEV,
			"no device tree describes CPU %u; boot with one, or use `runtime: thread`",
			cpu);
	if (!board.can_stop_harts)
		return refuse(
			why, -EOPNOTSUPP,
			"this firmware can't restart CPU %u: its SBI has no HSM extension; install OpenSBI 0.7 or later, or use `runtime: thread`",
			cpu);
	if (!riscv_isa_extension_available(NULL, d))
		return refuse(
			why, -EOPNOTSUPP,
			"hyplets need RV64GC, and this board or its kernel has no floating point; use a kernel with CONFIG_FPU, or `runtime: thread`");
	return check_kernel(why);
}

int arch_core_prepare(struct arch_core *core, unsigned int cpu, bool reserved, char *why)
{
	struct task_struct *task = &core->task;
	int err;

	core->cpu = cpu;
	err = platform_find_hart(cpu, &core->hart);
	if (err)
		return err;
	err = arch_space_create(&core->idle);
	if (err)
		return err;
	task->stack = memory_alloc(THREAD_SIZE);
	core->boot = page_alloc();
	if (!task->stack || !core->boot)
		return -ENOMEM;

	task->thread_info.cpu = cpu;
	task->thread_info.preempt_count = HELD_PREEMPT_COUNT;
	task->thread_info.kernel_sp = (long)task->stack + THREAD_SIZE - STACK_HEADROOM;
	*core->boot = (struct hart_boot){
		.table = table_register(&core->idle),
		.entry = (u64)hyplet_hart_entry,
		.task = (u64)task,
		.global_pointer = kernel_global_pointer(),
	};
	return 0;
}

/*
 * Linux remembers each CPU that a process has ever run on, and has firmware interrupt them all
 * whenever that process unmaps a page. Kernels before 6.18, unless they have the backport, don't
 * forget one that goes offline. A hart empties its TLB when it goes back, so nothing is lost.
 */
static void forget_cpu_in_processes(unsigned int cpu)
{
	struct task_struct *process, *thread;

	rcu_read_lock();
	for_each_process_thread(process, thread)
	{
		task_lock(thread);
		if (thread->mm)
			cpumask_clear_cpu(cpu, mm_cpumask(thread->mm));
		task_unlock(thread);
	}
	rcu_read_unlock();
}

/* After an error the hart has not been started. */
int arch_core_start(struct arch_core *core, char *why)
{
	phys_addr_t entry =
		PFN_PHYS(vmalloc_to_pfn(hyplet_hart_start)) + offset_in_page(hyplet_hart_start);
	long error = SBI_ERR_FAILURE;

	/* Linux can call a CPU offline before its hart has stopped. */
	for (int polls = 0; step_fails() || !is_stopped(core->hart); polls++) {
		if (polls == STOP_POLLS)
			return refuse(why, -EBUSY, "firmware says that CPU %u is still on",
				      core->cpu);
		usleep_range(1000, 1500);
	}
	forget_cpu_in_processes(core->cpu);
	mb(); /* the hart sees all that was prepared for it, whatever wakes it */
	if (!step_fails())
		error = firmware_call(SBI_EXT_HSM, SBI_EXT_HSM_HART_START, core->hart, entry,
				      virt_to_phys(core->boot))
				.error;
	if (error)
		return refuse(
			why, -EIO,
			"firmware refused to start CPU %u (SBI error %ld); see `offletctl doctor`",
			core->cpu, error);
	return 0;
}

void arch_core_started(struct arch_core *core)
{
}

bool arch_core_has_left(struct arch_core *core)
{
	return is_stopped(core->hart);
}

/* Also after arch_core_prepare() has failed. */
void arch_core_free(struct arch_core *core)
{
	arch_space_destroy(&core->idle);
	page_free(core->boot);
	/* An encrypted hyplet's registers have passed over it. */
	if (core->task.stack)
		memzero_explicit(core->task.stack, THREAD_SIZE);
	memory_free(core->task.stack);
}

/* Firmware can always start a hart again, so none is ever left parked. */
void arch_power_off_parked(void)
{
}
