// SPDX-License-Identifier: GPL-2.0-only
/* What goes wrong in the kernel, for tests: offlets that fault or hang, Linux, and firmware. */
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/stop_machine.h>
#include <uapi/linux/psci.h>
#include <offlet.h>

#include "rig_cpu.h"

#define GOOD_CYCLES 10

/*
 * Each raises its outputs first, so that a test can see them made safe. One that has an input waits
 * for it, so that a test can choose the moment.
 */
static bool is_time_to_go_wrong(struct offlet_io *io)
{
	for (unsigned int i = 0; i < io->output_count; i++)
		offlet_set(&io->outputs[i], true);
	if (io->input_count)
		return offlet_get(&io->inputs[0]);
	return io->cycle == GOOD_CYCLES;
}

static unsigned int faulting_begin(struct offlet_io *io, u64 now_ns)
{
	return is_time_to_go_wrong(io) ? READ_ONCE(*(unsigned int *)io->state[0]) : 0;
}

static unsigned int hanging_begin(struct offlet_io *io, u64 now_ns)
{
	if (is_time_to_go_wrong(io))
		for (;;)
			rig_await_interrupt();
	return 0;
}

/*
 * Under an arm64 kernel at EL1, the lab's hyplet.ko answers an HVC with an SError. RISC-V has no
 * such error, and gets an illegal instruction.
 */
#ifdef CONFIG_ARM64
#define RAISE_ERROR() asm volatile("hvc #0" : : : "x0", "memory")
#else
#define RAISE_ERROR() asm volatile("unimp" : : : "memory")
#endif

static unsigned int erring_begin(struct offlet_io *io, u64 now_ns)
{
	if (is_time_to_go_wrong(io))
		RAISE_ERROR();
	return 0;
}

static const struct offlet_ops erring = { "erring", THIS_MODULE, .begin = erring_begin };
static const struct offlet_ops faulting = { "faulting", THIS_MODULE, .begin = faulting_begin };
static const struct offlet_ops hanging = { "hanging", THIS_MODULE, .begin = hanging_begin };

static const struct offlet_ops twins = {
	"twins", THIS_MODULE, .columns = (const struct offlet_column[]){ { "x" }, { "x" }, {} }
};

static int spin_for_ever(void *unused)
{
	for (;;)
		cpu_relax();
	return 0;
}

static int hang_linux(const char *text, const struct kernel_param *unused)
{
	return stop_machine(spin_for_ever, NULL, NULL);
}
module_param_call(hang_linux, hang_linux, NULL, NULL, 0200);

#ifdef CONFIG_ARM64
/* CPU_ON becomes "is CPU 0 on?", which starts nothing, and whose yes reads as success. */
static int swallow_start(struct kprobe *probe, struct pt_regs *regs)
{
	if (regs->regs[0] == PSCI_0_2_FN64_CPU_ON) {
		regs->regs[0] = PSCI_0_2_FN64_AFFINITY_INFO;
		regs->regs[1] = regs->regs[2] = 0;
	}
	return 0;
}

/* For the rest of the guest's life, as a stock Pi 5's firmware does after CPU_OFF. */
static int lose_cores(const char *text, const struct kernel_param *unused)
{
	static struct kprobe probe = { .symbol_name = "hyplet:psci_call",
				       .pre_handler = swallow_start };

	__module_get(THIS_MODULE);
	return register_kprobe(&probe);
}
module_param_call(lose_cores, lose_cores, NULL, NULL, 0200);

#define NO_SUCH_CPU 0xfffe

static unsigned int refusals;
module_param(refusals, uint, 0400);

static int refuse_first_block(struct kprobe *probe, struct pt_regs *regs)
{
	static u64 refused;
	u64 block = round_down(regs->regs[2], SZ_2M);

	if (regs->regs[0] != PSCI_0_2_FN64_CPU_ON)
		return 0;
	if (!refused)
		refused = block;
	if (block == refused) {
		regs->regs[1] = NO_SUCH_CPU; /* which is answered with INVALID_PARAMS too */
		refusals++;
	}
	return 0;
}

/* Firmware starts no core in the 2 MiB that it is first asked to, as if it were an i.MX8M's first.
 */
static int refuse_entries(const char *text, const struct kernel_param *unused)
{
	static struct kprobe probe = { .symbol_name = "hyplet:psci_call",
				       .pre_handler = refuse_first_block };

	__module_get(THIS_MODULE);
	return register_kprobe(&probe);
}
module_param_call(refuse_entries, refuse_entries, NULL, NULL, 0200);
#endif

static int __init misfit_init(void)
{
	int err = offlet_register(&faulting, OFFLET_ANY_CPU);

	if (!err)
		err = offlet_register(&hanging, 1);
	if (!err)
		err = offlet_register(&twins, OFFLET_ANY_CPU);
	if (!err)
		err = offlet_register(&erring, OFFLET_ANY_CPU);
	if (err) {
		offlet_unregister(&twins, OFFLET_ANY_CPU);
		offlet_unregister(&hanging, 1);
		offlet_unregister(&faulting, OFFLET_ANY_CPU);
	}
	return err;
}
module_init(misfit_init);

static void __exit misfit_exit(void)
{
	offlet_unregister(&erring, OFFLET_ANY_CPU);
	offlet_unregister(&twins, OFFLET_ANY_CPU);
	offlet_unregister(&hanging, 1);
	offlet_unregister(&faulting, OFFLET_ANY_CPU);
}
module_exit(misfit_exit);

MODULE_DESCRIPTION("Misbehaving offlets for offlet's tests");
MODULE_LICENSE("GPL");
