// SPDX-License-Identifier: MIT
/* Reads Linux's device tree for its free memory, and for the devices that a restart must quiet. */
#include "store_tree.h"

#include <libfdt.h>

/* The interrupt by which a PLIC's context reaches a hart's S-mode */
#define SUPERVISOR_EXTERNAL 9
#define PLIC_MAX_SOURCES 1023

#define SIFIVE_UART_ENABLES 0x10
#define NS16550_ENABLES 1 /* in registers, whose spacing the tree gives */

static const char *const plics[] = { "sifive,plic-1.0.0", "riscv,plic0", "thead,c900-plic",
				     "andestech,nceplic100", NULL };
static const char *const ns16550s[] = { "ns16550", "ns16550a", "snps,dw-apb-uart", NULL };

static uint32_t cell_or(const void *tree, int node, const char *name, uint32_t otherwise)
{
	int length;
	const fdt32_t *cell = fdt_getprop(tree, node, name, &length);

	return cell && length == sizeof(*cell) ? fdt32_ld(cell) : otherwise;
}

static bool has_text(const void *tree, int node, const char *name, const char *text)
{
	return fdt_stringlist_search(tree, node, name, text) >= 0;
}

static bool is_enabled(const void *tree, int node)
{
	return !fdt_getprop(tree, node, "status", NULL) || has_text(tree, node, "status", "okay") ||
	       has_text(tree, node, "status", "ok");
}

static bool is_one_of(const void *tree, int node, const char *const *compatibles)
{
	for (; *compatibles; compatibles++)
		if (has_text(tree, node, "compatible", *compatibles))
			return true;
	return false;
}

static uint64_t take_cells(const fdt32_t **cells, int count)
{
	uint64_t number = 0;

	while (count--)
		number = number << 32 | fdt32_ld((*cells)++);
	return number;
}

/* Turns an address on @bus into one on the bus above it. */
static bool cross_bus(const void *tree, int bus, uint64_t *address)
{
	int own_cells = fdt_address_cells(tree, bus), size_cells = fdt_size_cells(tree, bus);
	int upper_cells = fdt_address_cells(tree, fdt_parent_offset(tree, bus));
	int length;
	const fdt32_t *cells = fdt_getprop(tree, bus, "ranges", &length);

	if (!cells || own_cells < 0 || size_cells < 0 || upper_cells < 0)
		return false;
	if (!length)
		return true;
	for (int left = length / 4 / (own_cells + upper_cells + size_cells); left; left--) {
		uint64_t own = take_cells(&cells, own_cells);
		uint64_t upper = take_cells(&cells, upper_cells);
		uint64_t size = take_cells(&cells, size_cells);

		if (*address >= own && *address - own < size) {
			*address += upper - own;
			return true;
		}
	}
	return false;
}

/* Entry @index of a node's `reg`, as a hart sees it */
static bool node_region(const void *tree, int node, int index, struct manifest_region *region)
{
	int bus = fdt_parent_offset(tree, node);
	int address_cells = fdt_address_cells(tree, bus), size_cells = fdt_size_cells(tree, bus);
	int length;
	const fdt32_t *cells = fdt_getprop(tree, node, "reg", &length);
	uint64_t address;

	if (!cells || address_cells < 0 || size_cells < 0 ||
	    index >= length / 4 / (address_cells + size_cells))
		return false;
	cells += index * (address_cells + size_cells);
	address = take_cells(&cells, address_cells);
	for (; bus > 0; bus = fdt_parent_offset(tree, bus))
		if (!cross_bus(tree, bus, &address))
			return false;
	*region = (struct manifest_region){ address, take_cells(&cells, size_cells) };
	return true;
}

/* Each context is a pair in `interrupts-extended`: a hart's own controller, and an interrupt. */
static int add_plic(const void *tree, int node, struct linux_entry_devices *devices)
{
	int length;
	const fdt32_t *pairs = fdt_getprop(tree, node, "interrupts-extended", &length);
	uint32_t sources = cell_or(tree, node, "riscv,ndev", 0);
	struct manifest_region registers;

	if (devices->plic)
		return fail(-EINVAL, "the board has two PLICs, and a store can quiet only one; "
				     "leave out the store");
	if (!pairs || !sources || sources > PLIC_MAX_SOURCES ||
	    !node_region(tree, node, 0, &registers))
		return fail(-EINVAL,
			    "the PLIC has no usable reg, riscv,ndev or interrupts-extended; "
			    "give the tree that Linux boots with on this board");
	devices->plic = registers.address;
	devices->source_count = sources;

	for (int context = 0; context < length / 8; context++) {
		int controller = fdt_node_offset_by_phandle(tree, take_cells(&pairs, 1));

		if (take_cells(&pairs, 1) != SUPERVISOR_EXTERNAL || controller < 0 ||
		    !is_enabled(tree, fdt_parent_offset(tree, controller)))
			continue;
		if (devices->context_count == LINUX_ENTRY_MAX_CONTEXTS)
			return fail(-E2BIG, "Linux has over %d harts; disable some in the tree",
				    LINUX_ENTRY_MAX_CONTEXTS);
		devices->contexts[devices->context_count++] = context;
	}
	return 0;
}

static int add_uart(const void *tree, int node, uint64_t offset, uint64_t width,
		    struct linux_entry_devices *devices)
{
	struct manifest_region registers;

	/* One that no hart can address, such as one behind SPI, can't be quieted. */
	if (!node_region(tree, node, 0, &registers) || offset >= registers.size)
		return 0;
	if (devices->uart_count == LINUX_ENTRY_MAX_UARTS)
		return fail(-E2BIG, "Linux has over %d UARTs; disable some in the tree",
			    LINUX_ENTRY_MAX_UARTS);
	devices->uarts[devices->uart_count++] =
		(struct linux_entry_uart){ registers.address + offset, width };
	return 0;
}

static int add_ns16550(const void *tree, int node, struct linux_entry_devices *devices)
{
	uint64_t spacing = 1ULL << cell_or(tree, node, "reg-shift", 0) % 32;
	uint64_t offset = cell_or(tree, node, "reg-offset", 0) + NS16550_ENABLES * spacing;

	return add_uart(tree, node, offset, cell_or(tree, node, "reg-io-width", 1), devices);
}

int store_tree_devices(const void *tree, struct linux_entry_devices *devices)
{
	for (int node = 0; node >= 0; node = fdt_next_node(tree, node, NULL)) {
		int err = 0;

		if (!is_enabled(tree, node))
			continue;
		if (is_one_of(tree, node, plics))
			err = add_plic(tree, node, devices);
		else if (has_text(tree, node, "compatible", "sifive,uart0"))
			err = add_uart(tree, node, SIFIVE_UART_ENABLES, sizeof(uint32_t), devices);
		else if (is_one_of(tree, node, ns16550s))
			err = add_ns16550(tree, node, devices);
		if (err)
			return err;
	}
	return 0;
}

int store_tree_counter_hz(const void *tree, uint64_t *hz)
{
	uint32_t given = cell_or(tree, fdt_path_offset(tree, "/cpus"), "timebase-frequency", 0);

	if (!given)
		return fail(-EINVAL, "the tree's /cpus has no timebase-frequency; add it");
	*hz = given;
	return 0;
}

static bool is_ram(const void *tree, int node)
{
	return has_text(tree, node, "device_type", "memory") && is_enabled(tree, node);
}

int store_tree_ram_start(const void *tree, uint64_t *address)
{
	struct manifest_region bank;
	uint64_t lowest = UINT64_MAX;
	int node;

	fdt_for_each_subnode(node, tree, 0) for (int i = 0; is_ram(tree, node) &&
							    node_region(tree, node, i, &bank);
						 i++) if (bank.size && bank.address < lowest)
		lowest = bank.address;
	if (lowest == UINT64_MAX)
		return fail(-EINVAL, "the tree has no memory; add a node with the board's RAM");
	*address = lowest;
	return 0;
}

/* Sums stop at the top of the address space, where nothing fits. */
static uint64_t capped_sum(uint64_t first, uint64_t second)
{
	return first > UINT64_MAX - second ? UINT64_MAX : first + second;
}

static uint64_t end_of(struct manifest_region region)
{
	return capped_sum(region.address, region.size);
}

static bool overlap(struct manifest_region first, struct manifest_region second)
{
	return first.address < end_of(second) && second.address < end_of(first);
}

static bool find_obstacle(const void *tree, const struct room_wanted *wanted,
			  struct manifest_region place, struct manifest_region *obstacle)
{
	int reserved = fdt_path_offset(tree, "/reserved-memory"), node;
	uint64_t address, size;

	for (size_t i = 0; i < wanted->taken_count; i++) {
		*obstacle = wanted->taken[i];
		if (overlap(place, *obstacle))
			return true;
	}
	for (int i = 0; i < fdt_num_mem_rsv(tree); i++) {
		fdt_get_mem_rsv(tree, i, &address, &size);
		*obstacle = (struct manifest_region){ address, size };
		if (overlap(place, *obstacle))
			return true;
	}
	if (reserved < 0)
		return false;
	fdt_for_each_subnode(node, tree,
			     reserved) for (int i = 0; node_region(tree, node, i, obstacle);
					    i++) if (is_enabled(tree, node) &&
						     overlap(place, *obstacle)) return true;
	return false;
}

/* Gives UINT64_MAX if there is none. */
static uint64_t room_in_bank(const void *tree, const struct room_wanted *wanted,
			     struct manifest_region bank)
{
	uint64_t from = bank.address > wanted->lowest ? bank.address : wanted->lowest;

	for (;;) {
		struct manifest_region obstacle, place = { .size = wanted->size };

		place.address = capped_sum(from, -from % wanted->alignment);
		if (end_of(place) > end_of(bank) || end_of(place) == UINT64_MAX)
			return UINT64_MAX;
		if (!find_obstacle(tree, wanted, place, &obstacle))
			return place.address;
		from = end_of(obstacle);
	}
}

bool store_tree_find_room(const void *tree, const struct room_wanted *wanted, uint64_t *address)
{
	struct manifest_region bank;
	uint64_t lowest = UINT64_MAX;
	int node;

	fdt_for_each_subnode(node, tree, 0)
	{
		for (int i = 0; is_ram(tree, node) && node_region(tree, node, i, &bank); i++) {
			uint64_t found = room_in_bank(tree, wanted, bank);

			if (found < lowest)
				lowest = found;
		}
	}
	if (lowest == UINT64_MAX)
		return false;
	*address = lowest;
	return true;
}
