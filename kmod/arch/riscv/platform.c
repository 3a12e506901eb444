// SPDX-License-Identifier: GPL-2.0-only
/* Find out from Linux what the board has. */
#include <linux/of.h>
#include <linux/percpu.h>
#include <asm/cpufeature.h>
#include <asm/delay.h>

#include "hart.h"

struct board board;

/* Linux's own map from CPUs to harts is not exported, and the two numbers often differ. */
int platform_find_hart(unsigned int cpu, unsigned long *hart)
{
	struct device_node *node = of_get_cpu_node(cpu, NULL);
	const __be32 *reg = of_get_property(node, "reg", NULL);

	if (reg)
		*hart = of_read_number(reg, of_n_addr_cells(node));
	of_node_put(node);
	return reg ? 0 : -ENODEV;
}

/* The device tree has all that is needed. */
void arch_learn_cpu(unsigned int cpu)
{
}

u32 arch_counter_hz(void)
{
	return riscv_timebase;
}

struct hyplet_clock_costs arch_clock_costs(void)
{
	return board.clock_costs;
}

int arch_init(void)
{
	board.counter_hz = arch_counter_hz();
	board.has_sstc = riscv_isa_extension_available(NULL, SSTC);
	board.can_stop_harts = sbi_probe_extension(SBI_EXT_HSM) > 0;
	board_measure_clock();
	return 0;
}

void arch_exit(void)
{
}
