// SPDX-License-Identifier: MIT
/* Reads Linux's device tree for its free memory, and for the devices that a restart must quiet. */
#include "store_tree.h"

/* The interrupt by which a PLIC's context reaches a hart's S-mode */
#define SUPERVISOR_EXTERNAL 9
#define PLIC_MAX_SOURCES 1023

#define SIFIVE_UART_ENABLES 0x10
#define NS16550_ENABLES 1 /* in registers, whose spacing the tree gives */

static bool is_plic(const struct board_node *node)
{
	return board_node_is(node, "sifive,plic-1.0.0") || board_node_is(node, "riscv,plic0") ||
	       board_node_is(node, "thead,c900-plic") ||
	       board_node_is(node, "andestech,nceplic100");
}

static bool is_ns16550(const struct board_node *node)
{
	return board_node_is(node, "ns16550") || board_node_is(node, "ns16550a") ||
	       board_node_is(node, "snps,dw-apb-uart");
}

/* Each context is a pair in `interrupts-extended`: a hart's own controller, and an interrupt. */
static int add_plic(const struct board_tree *tree, const struct board_node *plic,
		    struct linux_entry_devices *devices)
{
	int bytes;
	const fdt32_t *pair = fdt_getprop(tree->fdt, plic->offset, "interrupts-extended", &bytes);
	uint64_t sources = board_node_number(plic, "riscv,ndev", 0);
	struct manifest_region registers;

	if (devices->plic)
		return fail(-EINVAL,
			    "a store can quiet one PLIC, and %s is a second; leave out the store",
			    plic->path);
	if (!pair || !sources || sources > PLIC_MAX_SOURCES ||
	    !board_node_region(plic, 0, &registers))
		return fail(
			-EINVAL,
			"%s has no usable reg, riscv,ndev or interrupts-extended; give the .dtb that the board boots with",
			plic->path);
	devices->plic = registers.address;
	devices->source_count = sources;

	for (size_t context = 0; context < bytes / sizeof(*pair) / 2; context++, pair += 2) {
		const struct board_node *controller = board_find_phandle(tree, fdt32_ld(&pair[0]));

		if (!controller || !controller->is_enabled ||
		    fdt32_ld(&pair[1]) != SUPERVISOR_EXTERNAL)
			continue;
		if (devices->context_count == LINUX_ENTRY_MAX_CONTEXTS)
			return fail(-E2BIG, "Linux has over %d harts; disable some in the tree",
				    LINUX_ENTRY_MAX_CONTEXTS);
		devices->contexts[devices->context_count++] = context;
	}
	return 0;
}

static int add_uart(const struct board_node *node, uint64_t offset, uint64_t width,
		    struct linux_entry_devices *devices)
{
	struct manifest_region registers;

	/* One that no hart can address, such as one behind SPI, can't be quieted. */
	if (!board_node_region(node, 0, &registers) || offset >= registers.size)
		return 0;
	if (devices->uart_count == LINUX_ENTRY_MAX_UARTS)
		return fail(-E2BIG, "Linux has over %d UARTs; disable some in the tree",
			    LINUX_ENTRY_MAX_UARTS);
	devices->uarts[devices->uart_count++] =
		(struct linux_entry_uart){ registers.address + offset, width };
	return 0;
}

static int add_ns16550(const struct board_node *node, struct linux_entry_devices *devices)
{
	uint64_t spacing = 1ULL << board_node_number(node, "reg-shift", 0) % 32;
	uint64_t offset = board_node_number(node, "reg-offset", 0) + NS16550_ENABLES * spacing;

	return add_uart(node, offset, board_node_number(node, "reg-io-width", 1), devices);
}

int store_tree_devices(const struct board_tree *tree, struct linux_entry_devices *devices)
{
	for_each_board_node(node, tree) {
		int err = 0;

		if (!node->is_enabled)
			continue;
		if (is_plic(node))
			err = add_plic(tree, node, devices);
		else if (board_node_is(node, "sifive,uart0"))
			err = add_uart(node, SIFIVE_UART_ENABLES, sizeof(uint32_t), devices);
		else if (is_ns16550(node))
			err = add_ns16550(node, devices);
		if (err)
			return err;
	}
	return 0;
}

/* Bank @index of a node that describes RAM */
static bool ram_bank(const struct board_node *node, size_t index, struct manifest_region *bank)
{
	return node->is_enabled && board_node_has_type(node, "memory") &&
	       board_node_region(node, index, bank);
}

uint64_t store_tree_ram_start(const struct board_tree *tree)
{
	struct manifest_region bank;
	uint64_t lowest = UINT64_MAX;

	for_each_board_node(node, tree)
		for (size_t i = 0; ram_bank(node, i, &bank); i++)
			if (bank.size && bank.address < lowest)
				lowest = bank.address;
	return lowest;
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

static bool find_obstacle(const struct board_tree *tree, const struct room_wanted *wanted,
			  struct manifest_region place, struct manifest_region *obstacle)
{
	const struct board_node *reserved = board_find(tree, "/reserved-memory");
	uint64_t address, size;

	for (size_t i = 0; i < wanted->taken_count; i++) {
		*obstacle = wanted->taken[i];
		if (overlap(place, *obstacle))
			return true;
	}
	for (int i = 0; i < fdt_num_mem_rsv(tree->fdt); i++) {
		fdt_get_mem_rsv(tree->fdt, i, &address, &size);
		*obstacle = (struct manifest_region){ address, size };
		if (overlap(place, *obstacle))
			return true;
	}
	for_each_board_node(node, tree) {
		if (!reserved || node->parent != reserved || !node->is_enabled)
			continue;
		for (size_t i = 0; board_node_region(node, i, obstacle); i++)
			if (overlap(place, *obstacle))
				return true;
	}
	return false;
}

/* Gives UINT64_MAX if there is none. */
static uint64_t room_in_bank(const struct board_tree *tree, const struct room_wanted *wanted,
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

bool store_tree_find_room(const struct board_tree *tree, const struct room_wanted *wanted,
			  uint64_t *address)
{
	struct manifest_region bank;
	uint64_t lowest = UINT64_MAX;

	for_each_board_node(node, tree) {
		for (size_t i = 0; ram_bank(node, i, &bank); i++) {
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
