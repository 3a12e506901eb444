// SPDX-License-Identifier: GPL-2.0-only
/*
 * The driver of the partition's benchmark. A program writes "null" or "standard" to the parameter
 * `call`, and its CPU then makes 500 such calls to firmware, each between two of the plugins'
 * marks.
 */
#include <linux/module.h>
#include <linux/string.h>
#include <asm/sbi.h>

#include "bench/marker.h"
#include "partition/protocol/restart_calls.h"

#define CALLS 500

/* Linux's sbi_ecall() has tracepoints, and the compiler must put nothing between the marks. */
static long marked_call(unsigned long extension, unsigned long function)
{
	register long error asm("a0");
	register unsigned long a6 asm("a6") = function;
	register unsigned long a7 asm("a7") = extension;

	asm volatile(MARK "\n\tecall\n\t" MARK : "=r"(error) : "r"(a6), "r"(a7) : "a1", "memory");
	return error;
}

static int make_calls(unsigned long extension, unsigned long function)
{
	for (int i = 0; i < CALLS; i++) {
		unsigned long flags;
		long error;

		local_irq_save(flags);
		error = marked_call(extension, function);
		local_irq_restore(flags);
		if (error)
			return -EOPNOTSUPP;
	}
	return 0;
}

static int set_call(const char *name, const struct kernel_param *unused)
{
	if (sysfs_streq(name, "null"))
		return make_calls(RESTART_EXTENSION, RESTART_CALL_NULL);
	if (sysfs_streq(name, "standard"))
		return make_calls(SBI_EXT_BASE, SBI_EXT_BASE_GET_SPEC_VERSION);
	return -EINVAL;
}
module_param_call(call, set_call, NULL, NULL, 0200);

MODULE_DESCRIPTION("Calls to RISC-V's firmware, for offlet's benchmark");
MODULE_LICENSE("GPL");
