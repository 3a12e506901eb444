// SPDX-License-Identifier: GPL-2.0-only
/* What a faulty Linux might do to a RISC-V partition from kernel mode, by writes to parameters. */
#include <asm/sbi.h>
#include <linux/module.h>
#include <linux/stop_machine.h>

static long last_error;
module_param(last_error, long, 0444);

/* Takes an SBI extension, a function and two arguments, in hexadecimal. */
static int call_firmware(const char *text, const struct kernel_param *unused)
{
	unsigned long extension, function, first, second;

	if (sscanf(text, "%lx %lx %lx %lx", &extension, &function, &first, &second) != 4)
		return -EINVAL;
	last_error = sbi_ecall(extension, function, first, second, 0, 0, 0, 0).error;
	return 0;
}
module_param_call(call, call_firmware, NULL, NULL, 0200);

/* A hart that is stopped without care then leaves another waiting in firmware for its answer. */
static int fence_for_ever(void *unused)
{
	while (!sbi_ecall(SBI_EXT_RFENCE, SBI_EXT_RFENCE_REMOTE_FENCE_I, 0, -1UL, 0, 0, 0, 0).error)
		cpu_relax();
	return -EIO;
}

/* Every CPU spins with its interrupts off, so Linux goes silent with no panic. */
static int hang(const char *text, const struct kernel_param *unused)
{
	return stop_machine(fence_for_ever, NULL, cpu_online_mask);
}
module_param_call(hang, hang, NULL, NULL, 0200);

MODULE_DESCRIPTION("Tries the walls of a RISC-V partition");
MODULE_LICENSE("GPL");
