// SPDX-License-Identifier: GPL-2.0-only
/* Find the interrupt controller in firmware's tables. Its registers are mapped, never claimed. */
#include <linux/acpi.h>
#include <linux/io.h>
#include <linux/irq.h>
#include <linux/irqchip/arm-gic-v3.h>
#include <linux/of_address.h>
#include <linux/of_irq.h>

#include "board.h"
#include "support/support.h"

#define FIRST_PPI 16
#define FIRST_SPI 32
#define LAST_SPI 1019
#define VIRTUAL_TIMER 2 /* among the timer's interrupts in a device tree */
#define BCM2836_TIMER_CONTROL 0x40

static struct redistributors {
	phys_addr_t start;
	u64 size;
} regions[256];
static unsigned int region_count;
static u64 region_stride;

static void add_region(phys_addr_t start, u64 size)
{
	if (start && region_count < ARRAY_SIZE(regions))
		regions[region_count++] = (struct redistributors){ start, size };
}

static void find_timer_in_tree(void)
{
	static const struct of_device_id timers[] = { { .compatible = "arm,armv8-timer" },
						      { .compatible = "arm,armv7-timer" },
						      {} };
	struct device_node *node = of_find_matching_node(NULL, timers);
	struct of_phandle_args irq;
	int index;

	if (!node)
		return;
	index = of_property_match_string(node, "interrupt-names", "virt");
	if (!of_irq_parse_one(node, index < 0 ? VIRTUAL_TIMER : index, &irq)) {
		board.timer_ppi = FIRST_PPI + irq.args[1];
		of_node_put(irq.np);
	}
	of_node_put(node);
}

static void find_in_tree(void)
{
	static const struct of_device_id controllers[] = {
		{ .compatible = "arm,gic-v3", .data = (void *)CONTROLLER_GIC3 },
		{ .compatible = "arm,gic-400", .data = (void *)CONTROLLER_GIC2 },
		{ .compatible = "arm,cortex-a15-gic", .data = (void *)CONTROLLER_GIC2 },
		{ .compatible = "qcom,msm-qgic2", .data = (void *)CONTROLLER_GIC2 },
		{ .compatible = "brcm,bcm2836-l1-intc", .data = (void *)CONTROLLER_BCM2836 },
		{}
	};
	struct device_node *node = NULL;
	struct resource range;
	u32 count = 1;

	/* In order of preference: a Pi 4 describes the Pi 3's controller beside its GIC. */
	for (const struct of_device_id *id = controllers; !node && id->data; id++) {
		node = of_find_compatible_node(NULL, NULL, id->compatible);
		if (node)
			board.controller = (uintptr_t)id->data;
	}
	if (board.controller == CONTROLLER_GIC3) {
		of_property_read_u32(node, "#redistributor-regions", &count);
		of_property_read_u64(node, "redistributor-stride", &region_stride);
		for (u32 i = 1; i <= count && !of_address_to_resource(node, i, &range); i++)
			add_region(range.start, resource_size(&range));
	} else if (node) {
		board.distributor = of_iomap(node, 0);
	}
	if (board.controller == CONTROLLER_GIC2)
		board.cpu_interface = of_iomap(node, 1);
	of_node_put(node);
	find_timer_in_tree();
}

#ifdef CONFIG_ACPI
static void read_madt_entry(const struct acpi_subtable_header *entry)
{
	const struct acpi_madt_generic_redistributor *range = (const void *)entry;
	const struct acpi_madt_generic_distributor *gic = (const void *)entry;
	const struct acpi_madt_generic_interrupt *cpu = (const void *)entry;

	if (entry->type == ACPI_MADT_TYPE_GENERIC_DISTRIBUTOR) {
		board.controller = gic->version >= 3 ? CONTROLLER_GIC3 : CONTROLLER_GIC2;
		if (gic->version < 3 && !board.distributor)
			board.distributor = ioremap(gic->base_address, SZ_4K);
	} else if (entry->type == ACPI_MADT_TYPE_GENERIC_REDISTRIBUTOR) {
		add_region(range->base_address, range->length);
	} else if (entry->type == ACPI_MADT_TYPE_GENERIC_INTERRUPT) {
		add_region(cpu->gicr_base_address, SZ_128K);
		if (cpu->base_address && !board.cpu_interface)
			board.cpu_interface = ioremap(cpu->base_address, SZ_4K);
	}
}

static void find_in_acpi(void)
{
	const struct acpi_subtable_header *entry;
	struct acpi_table_header *table;

	if (ACPI_SUCCESS(acpi_get_table(ACPI_SIG_GTDT, 0, &table))) {
		board.timer_ppi = ((struct acpi_table_gtdt *)table)->virtual_timer_interrupt;
		acpi_put_table(table);
	}
	if (ACPI_FAILURE(acpi_get_table(ACPI_SIG_MADT, 0, &table)))
		return;
	for (size_t at = sizeof(struct acpi_table_madt); at < table->length; at += entry->length) {
		entry = (void *)table + at;
		if (!entry->length)
			break;
		read_madt_entry(entry);
	}
	acpi_put_table(table);
}
#else
static void find_in_acpi(void)
{
}
#endif

/* Whether the tables have given all that gic.c needs for this kind of controller. */
static bool is_fully_described(void)
{
	bool has_timer = board.timer_ppi >= FIRST_PPI && board.timer_ppi < FIRST_SPI;

	switch (board.controller) {
	case CONTROLLER_GIC3:
		return has_timer && region_count > 0;
	case CONTROLLER_GIC2:
		return has_timer && board.distributor && board.cpu_interface;
	case CONTROLLER_BCM2836:
		return board.distributor != NULL;
	default:
		return false;
	}
}

void controller_find(void)
{
	if (acpi_disabled)
		find_in_tree();
	else
		find_in_acpi();
	if (!is_fully_described())
		board.controller = CONTROLLER_UNKNOWN;
}

void controller_forget(void)
{
	if (board.distributor)
		iounmap(board.distributor);
	if (board.cpu_interface)
		iounmap(board.cpu_interface);
}

/* The distance to the next core's frames. One that supports virtual LPIs has four, and not two. */
static u64 redistributor_size(u64 type)
{
	if (region_stride)
		return region_stride;
	if (type & GICR_TYPER_VLPIS)
		return SZ_256K;
	return SZ_128K;
}

static void __iomem *find_redistributor(const struct redistributors *region, u32 affinity)
{
	for (u64 at = 0; at < region->size;) {
		void __iomem *frames;
		u64 type;

		if (step_fails())
			break;
		frames = ioremap(region->start + at, SZ_128K);
		if (!frames)
			break;
		type = readq_relaxed(frames + GICR_TYPER);
		if (type >> 32 == affinity)
			return frames;
		iounmap(frames);
		if (type & GICR_TYPER_LAST)
			break;
		at += redistributor_size(type);
	}
	return NULL;
}

int controller_map_core(struct arch_core *core, char *why)
{
	u32 affinity = (core->mpidr & GENMASK(23, 0)) | (core->mpidr >> 32 << 24);

	if (board.controller == CONTROLLER_BCM2836)
		core->interrupts = board.distributor + BCM2836_TIMER_CONTROL + 4 * (affinity & 3);
	if (board.controller != CONTROLLER_GIC3)
		return 0;
	for (unsigned int i = 0; i < region_count && !core->interrupts; i++)
		core->interrupts = find_redistributor(&regions[i], affinity);
	if (!core->interrupts)
		return refuse(why, -ENODEV, "can't map the GIC redistributor of CPU %u", core->cpu);
	return 0;
}

void controller_unmap_core(struct arch_core *core)
{
	if (board.controller == CONTROLLER_GIC3 && core->interrupts)
		iounmap(core->interrupts);
}

static bool is_gic_shared_interrupt(const struct irq_data *data)
{
	if (!data || !data->chip->irq_set_affinity)
		return false;
	/* A GICv2 has no name when Linux boots at EL1, so only another name rules a chip out. */
	if (data->chip->name && !str_has_prefix(data->chip->name, "GIC"))
		return false;
	return data->hwirq >= FIRST_SPI && data->hwirq <= LAST_SPI;
}

/* Whether one can be routed depends on the interrupt and the core. */
int arch_routing_check(char *why)
{
	return 0;
}

long arch_routable_irq(const struct arch_core *core, unsigned int irq, char *why)
{
	struct irq_data *data = irq_get_irq_data(irq);

	/* Linux learns how to aim an interrupt at a core only when it starts that core. */
	if (core->reserved)
		return refuse(why, -EOPNOTSUPP,
			      "an interrupt can't be routed to a reserved core; use `irq` instead");
	if (!is_gic_shared_interrupt(data))
		return refuse(
			why, -EOPNOTSUPP,
			"only a GIC's shared interrupts can be routed; use `irq` or a poller");
	return data->hwirq;
}
