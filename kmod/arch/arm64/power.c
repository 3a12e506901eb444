// SPDX-License-Identifier: GPL-2.0-only
/* Start a core outside Linux, through PSCI or a spin table, and see that it has left again. */
#include <linux/delay.h>
#include <linux/io.h>
#include <linux/scs.h>
#include <uapi/linux/psci.h>

#include "board.h"
#include "support/support.h"

#define IDENTITY_BITS 48
#define OFF_POLLS 1000

/* TF-A reports OFF before a Pi's core has reset, and loses a CPU_ON that comes too soon. */
static void wait_for_reset(void)
{
	usleep_range(2000, 2500);
}

static bool is_off(u64 mpidr)
{
	return psci_call(PSCI_0_2_FN64_AFFINITY_INFO, mpidr, 0, 0) == PSCI_0_2_AFFINITY_LEVEL_OFF;
}

/* A spin table can start a core only once, so only a core that Linux has never used. */
static bool can_start(unsigned int cpu, bool reserved, u64 spin_address)
{
	if (spin_address)
		return reserved && cpu >= nr_cpu_ids;
	return board.conduit != CONDUIT_NONE;
}

int arch_core_check(unsigned int cpu, bool reserved, char *why)
{
	u64 mpidr, spin_address;

	if (board_find_cpu(cpu, &mpidr, &spin_address))
		return refuse(why, -ENODEV,
			      "firmware describes no CPU %u; if it exists, bring it online once",
			      cpu);
	if (!can_start(cpu, reserved, spin_address))
		return refuse(
			why, -EOPNOTSUPP,
			"this firmware can't restart CPU %u: it has no PSCI 0.2; reserve a core with nr_cpus= on the kernel command line",
			cpu);
	if (!board.controller)
		return refuse(
			why, -EOPNOTSUPP,
			"this board's interrupt controller is not a GICv2, a GICv3 or a Pi 3's; use `runtime: thread`");
	if (board.erratum)
		return refuse(why, -EOPNOTSUPP,
			      "this board's counter can misread (%s); use `runtime: thread`",
			      board.erratum);
	return 0;
}

static int make_stacks(struct arch_core *core)
{
	core->task.stack = memory_alloc(THREAD_SIZE);
	if (!core->task.stack)
		return -ENOMEM;
#ifdef CONFIG_SHADOW_CALL_STACK
	core->shadow_stack = memory_alloc(SCS_SIZE);
	if (!core->shadow_stack)
		return -ENOMEM;
	task_scs(&core->task) = core->shadow_stack;
#endif
	return 0;
}

static int make_boot_page(struct arch_core *core, char *why)
{
	phys_addr_t page;
	int err;

	err = boot_page_get(core, why);
	if (err)
		return err;
	err = space_create(&core->identity, IDENTITY_BITS);
	if (err)
		return err;
	page = virt_to_phys(core->boot_page);
	if (page >> IDENTITY_BITS)
		return refuse(why, -EOPNOTSUPP, "memory above 48 address bits is not supported");
	err = arch_space_map(&core->identity, page, virt_to_page(core->boot_page), ARCH_BOOT);
	if (!err)
		boot_page_fill(core);
	return err;
}

int arch_core_prepare(struct arch_core *core, unsigned int cpu, bool reserved, char *why)
{
	u64 spin_address;
	int err;

	core->cpu = cpu;
	core->reserved = reserved;
	core->per_cpu_offset = cpu < nr_cpu_ids ? per_cpu_offset(cpu) : NO_PER_CPU_AREA;
	core->wait_for_lock = queued_spin_lock_slowpath;
	core->task.thread_info.cpu = cpu;
	core->task.thread_info.preempt.count = HELD_PREEMPT_COUNT;
	core->task.thread_info.preempt.need_resched = 1; /* which means "no need" */
	err = make_stacks(core);
	if (err)
		return err;
	err = board_find_cpu(cpu, &core->mpidr, &spin_address);
	if (err)
		return err;
	err = controller_map_core(core, why);
	if (err)
		return err;
	return make_boot_page(core, why);
}

static int start_by_spin_table(u64 spin_address, phys_addr_t entry)
{
	__le64 *slot;

	if (step_fails())
		return -ENOMEM;
	slot = memremap(spin_address, sizeof(*slot), MEMREMAP_WB);
	if (!slot)
		return -ENOMEM;
	WRITE_ONCE(*slot, cpu_to_le64(entry));
	clean_to_memory(slot, sizeof(*slot));
	sev();
	memunmap(slot);
	return 0;
}

static int start_by_psci(const struct arch_core *core, phys_addr_t entry, char *why)
{
	long answer;

	for (int polls = 0; step_fails() || !is_off(core->mpidr); polls++) {
		if (polls == OFF_POLLS)
			return refuse(why, -EBUSY, "firmware says that CPU %u is still on",
				      core->cpu);
		usleep_range(1000, 1500);
	}
	wait_for_reset();
	if (step_fails())
		answer = PSCI_RET_INTERNAL_FAILURE;
	else
		answer = psci_call(PSCI_0_2_FN64_CPU_ON, core->mpidr, entry, 0);
	if (!answer)
		return 0;
	refuse(why, 0, "firmware refused to start CPU %u (PSCI error %ld); see `offletctl doctor`",
	       core->cpu, answer);
	if (answer == PSCI_RET_INVALID_PARAMS || answer == PSCI_RET_INVALID_ADDRESS)
		return -EADDRNOTAVAIL;
	return -EIO;
}

static int start_in_boot_page(struct arch_core *core, char *why)
{
	phys_addr_t entry = virt_to_phys(core->boot_page) + BOOT_CODE;
	u64 mpidr, spin_address;
	int err;

	if (boot_page_is_parked(core->boot_page)) {
		boot_page_release(core->boot_page, RELEASE_START);
		return 0;
	}
	err = board_find_cpu(core->cpu, &mpidr, &spin_address);
	if (!err && core->reserved)
		err = boot_page_keep(core);
	if (err)
		return err;
	if (spin_address)
		err = start_by_spin_table(spin_address, entry);
	else
		err = start_by_psci(core, entry, why);
	/* -EBUSY: the core is on, perhaps on its way into this very page. */
	if (err && err != -EBUSY)
		boot_page_disown(core);
	return err;
}

/* After an error the core has not been started. */
int arch_core_start(struct arch_core *core, char *why)
{
	int err = start_in_boot_page(core, why);

	if (err != -EADDRNOTAVAIL)
		return err;
	/* The i.MX8M's firmware starts no core in the first 2 MiB of memory, so try elsewhere. */
	boot_page_avoid(core->boot_page);
	arch_space_destroy(&core->identity);
	boot_page_put(core);
	*why = '\0';
	err = make_boot_page(core, why);
	if (err)
		return err;
	return start_in_boot_page(core, why);
}

void arch_core_started(struct arch_core *core)
{
	boot_page_release(core->boot_page, RELEASE_NONE);
}

/* Ask only after the core has said that it is leaving: just after CPU_ON it may read as off. */
bool arch_core_has_left(struct arch_core *core)
{
	if (core->reserved)
		return boot_page_is_parked(core->boot_page);
	if (!is_off(core->mpidr))
		return false;
	wait_for_reset();
	return true;
}

/* Also after arch_core_prepare() has failed. */
void arch_core_free(struct arch_core *core)
{
	arch_space_destroy(&core->identity);
	boot_page_put(core);
	controller_unmap_core(core);
	memory_free(core->shadow_stack);
	/* An encrypted hyplet's registers have passed over it. */
	if (core->task.stack)
		memzero_explicit(core->task.stack, THREAD_SIZE);
	memory_free(core->task.stack);
}
