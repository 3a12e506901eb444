// SPDX-License-Identifier: GPL-2.0-only
/* PSCI, and what the device tree or ACPI says of the cores and their counter. */
#include <linux/acpi.h>
#include <linux/arm-smccc.h>
#include <linux/of.h>
#include <asm/arch_timer.h>
#include <asm/cputype.h>

#include "board.h"
#include "support/support.h"

struct board board;

/* Read on each core while it is online, since Linux doesn't export its own map; 0 if unknown. */
static DEFINE_PER_CPU(u64, own_mpidr);

long psci_call(u64 function, u64 a, u64 b, u64 c)
{
	struct arm_smccc_res result;

	if (board.conduit == CONDUIT_HVC)
		arm_smccc_hvc(function, a, b, c, 0, 0, 0, 0, &result);
	else
		arm_smccc_smc(function, a, b, c, 0, 0, 0, 0, &result);
	return (int)result.a0;
}

/* arm_smccc_1_1_get_conduit() answers "none" on SMCCC 1.0 firmware, so read the tables. */
static enum conduit find_conduit(void)
{
	static const struct of_device_id psci[] = { { .compatible = "arm,psci-1.0" },
						    { .compatible = "arm,psci-0.2" },
						    {} };
	struct device_node *node;
	bool hvc;

#ifdef CONFIG_ACPI
	if (!acpi_disabled) {
		if (!(acpi_gbl_FADT.arm_boot_flags & ACPI_FADT_PSCI_COMPLIANT))
			return CONDUIT_NONE;
		if (acpi_gbl_FADT.arm_boot_flags & ACPI_FADT_PSCI_USE_HVC)
			return CONDUIT_HVC;
		return CONDUIT_SMC;
	}
#endif
	node = of_find_matching_node(NULL, psci);
	if (!node)
		return CONDUIT_NONE;
	hvc = of_property_match_string(node, "method", "hvc") >= 0;
	of_node_put(node);
	return hvc ? CONDUIT_HVC : CONDUIT_SMC;
}

static const char *find_erratum(void)
{
	static const char *const errata[] = { "allwinner,erratum-unknown1", "fsl,erratum-a008585",
					      "hisilicon,erratum-161010101" };

	for (size_t i = 0; i < ARRAY_SIZE(errata); i++) {
		struct device_node *node = of_find_node_with_property(NULL, errata[i]);

		of_node_put(node);
		if (node)
			return errata[i];
	}
	return NULL;
}

/* Runs on @cpu. */
void arch_learn_cpu(unsigned int cpu)
{
	per_cpu(own_mpidr, cpu) = read_cpuid_mpidr();
	if ((read_cpuid_id() & MIDR_CPU_MODEL_MASK) == MIDR_CORTEX_A73)
		board.erratum = "Cortex-A73 erratum 858921";
}

/* Cores that nr_cpus= hid from Linux go on being numbered in the device tree's order. */
static struct device_node *cpu_node(unsigned int cpu)
{
	unsigned int next = nr_cpu_ids;
	struct device_node *node;

	if (cpu < nr_cpu_ids)
		return of_get_cpu_node(cpu, NULL);
	for_each_of_cpu_node(node)
		if (of_cpu_node_to_id(node) < 0 && next++ == cpu)
			return node;
	return NULL;
}

static bool find_cpu_in_tree(unsigned int cpu, u64 *mpidr, u64 *spin_address)
{
	struct device_node *node = cpu_node(cpu);
	const __be32 *reg;

	if (!node)
		return false;
	reg = of_get_property(node, "reg", NULL);
	if (reg) {
		*mpidr = of_read_number(reg, of_n_addr_cells(node));
		if (of_property_match_string(node, "enable-method", "spin-table") >= 0)
			of_property_read_u64(node, "cpu-release-addr", spin_address);
	}
	of_node_put(node);
	return reg != NULL;
}

/* @spin_address is 0 unless the core is started through a spin table. */
int board_find_cpu(unsigned int cpu, u64 *mpidr, u64 *spin_address)
{
	*spin_address = 0;
	if (acpi_disabled && find_cpu_in_tree(cpu, mpidr, spin_address))
		return 0;
	if (cpu >= nr_cpu_ids || !cpu_possible(cpu) || !per_cpu(own_mpidr, cpu))
		return -ENODEV;
	*mpidr = per_cpu(own_mpidr, cpu) & MPIDR_HWID_BITMASK;
	return 0;
}

u32 arch_counter_hz(void)
{
	struct device_node *node = of_find_compatible_node(NULL, NULL, "arm,armv8-timer");
	u32 hz = arch_timer_get_cntfrq();

	/* As for Linux, the device tree overrules firmware. */
	of_property_read_u32(node, "clock-frequency", &hz);
	of_node_put(node);
	return hz;
}

/* The counter and the timer are registers, and engine/costs.h allows for their use and tick. */
struct hyplet_clock_costs arch_clock_costs(void)
{
	return (struct hyplet_clock_costs){};
}

int arch_init(void)
{
	board.empty_table = page_alloc();
	if (!board.empty_table)
		return -ENOMEM;
	board.empty_register = table_register(board.empty_table);
	board.counter_hz = arch_counter_hz();
	board.conduit = find_conduit();
	board.erratum = find_erratum();
	controller_find();
	return 0;
}

void arch_exit(void)
{
	controller_forget();
	page_free(board.empty_table);
}
