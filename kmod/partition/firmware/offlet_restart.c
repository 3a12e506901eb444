// SPDX-License-Identifier: MIT
/*
 * An extension for OpenSBI 1.6, with which a partition can stop Linux and start it again.
 * restart_calls.h has the calls. No file of OpenSBI's is changed. In its source's top folder:
 *
 *	cp /usr/share/offlet/firmware/offlet_restart.c lib/sbi/
 *	make PLATFORM=generic CROSS_COMPILE=riscv64-linux-gnu- \
 *		platform-genflags-y=-I/usr/share/offlet/firmware \
 *		--eval='libsbi-objs-y += offlet_restart.o' \
 *		--eval='%.c: carray-sbi_ecall_exts-y += ecall_offlet_restart'
 *
 * The last line puts the extension at the end of OpenSBI's list, where it slows no other call.
 */
#include <sbi/riscv_asm.h>
#include <sbi/riscv_barrier.h>
#include <sbi/sbi_domain.h>
#include <sbi/sbi_ecall.h>
#include <sbi/sbi_ecall_interface.h>
#include <sbi/sbi_error.h>
#include <sbi/sbi_hsm.h>
#include <sbi/sbi_init.h>
#include <sbi/sbi_ipi.h>
#include <sbi/sbi_string.h>
#include <sbi/sbi_trap.h>

#include "restart_calls.h"

/* These are set before the extension is registered, and only if the tree has both domains. */
static struct sbi_domain *partition_domain, *linux_domain;
static u32 stop_event;

/*
 * OpenSBI sends an IPI only within the sender's domain, and takes that domain's lock. This one has
 * Linux's harts and nothing else, and no hart of Linux's ever holds its lock.
 */
static struct sbi_domain stand_in;

/* For each hart, the sbi_entry_count() at which it last parked. That count rises as it stops. */
static unsigned long parked_at[SBI_HARTMASK_MAX_BITS];

static bool has_stopped(u32 hart_index)
{
	return __sbi_hsm_hart_get_state(hart_index) == SBI_HSM_STATE_STOPPED;
}

static bool is_parked(u32 hart_index)
{
	/* Pairs with the release in park_and_stop(): a hart that it had started is seen as such. */
	return __smp_load_acquire(&parked_at[hart_index]) == sbi_entry_count(hart_index);
}

/* Whether it will run no more of Linux, and so ask no other hart for a fence */
static bool has_left_linux(u32 hart_index)
{
	int state = __sbi_hsm_hart_get_state(hart_index);

	if (state == SBI_HSM_STATE_STOPPED || state == SBI_HSM_STATE_STOP_PENDING)
		return true;
	return state == SBI_HSM_STATE_STARTED && is_parked(hart_index);
}

/* It looks twice, since the last act of a hart may be to start one that was already looked at. */
static bool each_of_linuxs_harts(bool (*passes)(u32 hart_index))
{
	u32 hart_index;

	for (int look = 0; look < 2; look++) {
		sbi_hartmask_for_each_hartindex(
			hart_index, &stand_in.assigned_harts) if (!passes(hart_index)) return false;
		smp_rmb();
	}
	return true;
}

/*
 * Each of Linux's harts runs this when it is told to stop. A hart that has asked for a remote fence
 * spins in firmware until it is answered, and a stopped hart never answers. So OpenSBI's own halt
 * could strand one for good. Here a hart first parks, and goes on answering until all have.
 */
static void park_and_stop(struct sbi_scratch *scratch)
{
	u32 self = current_hartindex();

	/* The order is repeated, so it also comes to a hart that is parked or on its way out. */
	if (has_left_linux(self))
		return;
	/* Pairs with the acquire in is_parked(). */
	__smp_store_release(&parked_at[self], sbi_entry_count(self));
	smp_mb();
	while (!each_of_linuxs_harts(has_left_linux))
		if (csr_read(CSR_MIP) & MIP_MSIP)
			sbi_ipi_process();
	sbi_hsm_hart_stop(scratch, true);
}

/* It wakes a suspended hart. One that is still starting misses it, and is caught by the next. */
static int stop_linux(void)
{
	int err;

	/* This changes no PMP entry. */
	sbi_update_hartindex_to_domain(current_hartindex(), &stand_in);
	err = sbi_ipi_send_many(0, -1UL, stop_event, NULL);
	sbi_update_hartindex_to_domain(current_hartindex(), partition_domain);
	return err;
}

/* During the board's own boot Linux's first hart counts as starting, so it isn't started twice. */
static int start_linux(void)
{
	if (!each_of_linuxs_harts(has_stopped))
		return SBI_EALREADY_STARTED;
	return sbi_hsm_hart_start(sbi_scratch_thishart_ptr(), NULL, linux_domain->boot_hartid,
				  linux_domain->next_addr, linux_domain->next_mode,
				  linux_domain->next_arg1);
}

static int handle_call(unsigned long extension, unsigned long call, struct sbi_trap_regs *regs,
		       struct sbi_ecall_return *out)
{
	if (call == RESTART_CALL_NULL) {
		out->value = csr_read(CSR_MINSTRET);
		return 0;
	}
	if (call != RESTART_CALL_STOP_LINUX && call != RESTART_CALL_START_LINUX)
		return SBI_ENOTSUPP;
	if (sbi_domain_thishart_ptr() != partition_domain)
		return SBI_EDENIED;
	if (call == RESTART_CALL_STOP_LINUX)
		return stop_linux();
	return start_linux();
}

static struct sbi_domain *find_domain(const char *name)
{
	struct sbi_domain *domain;

	sbi_domain_for_each(domain) if (!sbi_strcmp(domain->name, name)) return domain;
	return NULL;
}

static const struct sbi_ipi_event_ops stop_event_ops = {
	.name = "IPI_OFFLET_STOP",
	.process = park_and_stop,
};

extern struct sbi_ecall_extension ecall_offlet_restart;

/* On a board with no partition, only RESTART_CALL_NULL is allowed. */
static int register_calls(void)
{
	linux_domain = find_domain(RESTART_LINUX_DOMAIN);
	if (linux_domain) {
		int event = sbi_ipi_event_create(&stop_event_ops);

		if (event < 0)
			return event;
		stop_event = event;
		sbi_domain_get_assigned_hartmask(linux_domain, &stand_in.assigned_harts);
		partition_domain = find_domain(RESTART_PARTITION_DOMAIN);
	}
	/* The partition is running already, and may call as soon as the extension is listed. */
	smp_wmb();
	return sbi_ecall_register_extension(&ecall_offlet_restart);
}

struct sbi_ecall_extension ecall_offlet_restart = {
	.name = "offlet",
	.extid_start = RESTART_EXTENSION,
	.extid_end = RESTART_EXTENSION,
	.register_extensions = register_calls,
	.handle = handle_call,
};
