// SPDX-License-Identifier: MIT
#include "link_rules.h"

#include <elf.h>

#include "common/util/util.h"

static const struct link_rules all_rules[] = {
	{
		.machine = EM_AARCH64,
		.page_bytes = 64 << 10,
		.cross_libm = "/usr/aarch64-linux-gnu/lib/libm.so.6",
		.nothing = R_AARCH64_NONE,
		.own_address = R_AARCH64_RELATIVE,
		.symbol = R_AARCH64_ABS64,
		.symbol_in_got = R_AARCH64_GLOB_DAT,
		.function_in_plt = R_AARCH64_JUMP_SLOT,
		.thread_offset = R_AARCH64_TLS_TPREL,
	},
	{
		.machine = EM_RISCV,
		.page_bytes = 4 << 10,
		.cross_libm = "/usr/riscv64-linux-gnu/lib/libm.so.6",
		.nothing = R_RISCV_NONE,
		.own_address = R_RISCV_RELATIVE,
		.symbol = R_RISCV_64,
		.symbol_in_got = R_RISCV_64,
		.function_in_plt = R_RISCV_JUMP_SLOT,
		.thread_offset = R_RISCV_TLS_TPREL64,
	},
};

const struct link_rules *link_rules_of(unsigned int machine)
{
	for (size_t i = 0; i < ARRAY_SIZE(all_rules); i++)
		if (all_rules[i].machine == machine)
			return &all_rules[i];
	return NULL;
}
