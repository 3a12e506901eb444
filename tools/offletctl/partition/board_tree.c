// SPDX-License-Identifier: MIT
#include "board_tree.h"

/* Linux takes no larger tree on RISC-V. */
#define MOST_TREE_BYTES (2 << 20)
#define MOST_DEPTH 64

/* Leaves room above the tree's own phandles for one more for each node, and for the domains' */
#define MOST_PHANDLE 0x7fffffffU

#define GIVE_A_DTB "give the .dtb that the board boots with"

bool board_node_is_under(const struct board_node *node, const struct board_node *top)
{
	while (node && node != top)
		node = node->parent;
	return node;
}

bool board_node_has(const struct board_node *node, const char *property)
{
	return fdt_getprop(node->fdt, node->offset, property, NULL);
}

bool board_node_is(const struct board_node *node, const char *compatible)
{
	return fdt_stringlist_search(node->fdt, node->offset, "compatible", compatible) >= 0;
}

const char *board_node_text(const struct board_node *node, const char *property)
{
	const char *text = fdt_stringlist_get(node->fdt, node->offset, property, 0, NULL);

	return text ? text : "";
}

bool board_node_has_type(const struct board_node *node, const char *device_type)
{
	return !strcmp(board_node_text(node, "device_type"), device_type);
}

static uint64_t number_in(const fdt32_t *cells, int count)
{
	uint64_t number = fdt32_ld(cells);

	return count == 2 ? number << 32 | fdt32_ld(cells + 1) : number;
}

uint64_t board_node_number(const struct board_node *node, const char *property, uint64_t otherwise)
{
	int bytes;
	const fdt32_t *cells = fdt_getprop(node->fdt, node->offset, property, &bytes);

	if (!cells || (bytes != sizeof(uint32_t) && bytes != sizeof(uint64_t)))
		return otherwise;
	return number_in(cells, bytes / (int)sizeof(*cells));
}

/* How many cells the addresses and sizes of a bus's children have */
struct cell_counts {
	int address, size;
};

/* False for a bus whose addresses are not of memory, such as PCI's, SPI's and I2C's */
static bool read_cell_counts(const struct board_node *bus, struct cell_counts *counts)
{
	counts->address = fdt_address_cells(bus->fdt, bus->offset);
	counts->size = fdt_size_cells(bus->fdt, bus->offset);
	return counts->address >= 1 && counts->address <= 2 && counts->size >= 1 &&
	       counts->size <= 2;
}

/* Turns an @address on @bus into one on the bus above it. */
static bool translate(const struct board_node *bus, u64 *address)
{
	struct cell_counts inner, outer;
	int bytes;
	const fdt32_t *range = fdt_getprop(bus->fdt, bus->offset, "ranges", &bytes);
	size_t stride;

	if (!range || !read_cell_counts(bus, &inner) || !read_cell_counts(bus->parent, &outer))
		return false;
	if (!bytes)
		return true;
	stride = inner.address + outer.address + inner.size;
	for (size_t left = bytes / sizeof(*range); left >= stride; left -= stride) {
		uint64_t offset = *address - number_in(range, inner.address);

		if (offset < number_in(range + inner.address + outer.address, inner.size)) {
			*address = number_in(range + inner.address, outer.address) + offset;
			return true;
		}
		range += stride;
	}
	return false;
}

bool board_node_region(const struct board_node *node, size_t index, struct manifest_region *region)
{
	struct cell_counts counts;
	int bytes;
	const fdt32_t *reg = fdt_getprop(node->fdt, node->offset, "reg", &bytes);
	size_t stride;

	if (!reg || !node->parent || !read_cell_counts(node->parent, &counts))
		return false;
	stride = counts.address + counts.size;
	if (index >= bytes / sizeof(*reg) / stride)
		return false;
	reg += index * stride;
	region->address = number_in(reg, counts.address);
	region->size = number_in(reg + counts.address, counts.size);
	for (const struct board_node *bus = node->parent; bus->parent; bus = bus->parent)
		if (!translate(bus, &region->address))
			return false;
	/* Callers may then add and round up with no overflow. A physical address has 56 bits. */
	return !(region->address >> 56) && !(region->size >> 56);
}

const struct board_node *board_find(const struct board_tree *board, const char *name)
{
	if (*name != '/') {
		const struct board_node *aliases = board_find(board, "/aliases");

		name = aliases ? board_node_text(aliases, name) : "";
	}
	for_each_board_node(node, board)
		if (!strcmp(node->path, name))
			return node;
	return NULL;
}

const struct board_node *board_find_phandle(const struct board_tree *board, uint32_t phandle)
{
	for_each_board_node(node, board)
		if (phandle && node->phandle == phandle)
			return node;
	return NULL;
}

static int index_node(struct board_tree *board, int offset, const struct board_node *parent)
{
	struct board_node *node = &board->nodes[board->node_count];
	const char *above = parent && parent->parent ? parent->path : "";
	const char *status;
	char *path;

	if (asprintf(&path, "%s/%s", above, fdt_get_name(board->fdt, offset, NULL)) < 0)
		return fail_memory();
	board->node_count++;
	*node = (struct board_node){
		.fdt = board->fdt,
		.offset = offset,
		.parent = parent,
		.path = path,
		.phandle = fdt_get_phandle(board->fdt, offset),
	};
	status = board_node_has(node, "status") ? board_node_text(node, "status") : "okay";
	node->is_enabled = (!parent || parent->is_enabled) &&
			   (!strcmp(status, "okay") || !strcmp(status, "ok"));
	if (node->phandle > MOST_PHANDLE)
		return fail(
			-EINVAL,
			"%s has the phandle 0x%x, which leaves no room for more; remove it from the tree's source",
			node->path, node->phandle);
	return 0;
}

int board_tree_index(struct board_tree *board)
{
	const struct board_node *above[MOST_DEPTH + 1] = {};
	size_t count = 0;
	int depth = 0, err = 0;

	for (int at = 0; at >= 0; at = fdt_next_node(board->fdt, at, NULL))
		count++;
	board->nodes = calloc(count, sizeof(*board->nodes));
	if (!board->nodes)
		return fail_memory();
	for (int at = 0; !err && at >= 0 && depth >= 0;
	     at = fdt_next_node(board->fdt, at, &depth)) {
		if (depth >= MOST_DEPTH)
			return fail(-EINVAL, "%s has over %d levels of nodes; " GIVE_A_DTB,
				    board->path, MOST_DEPTH);
		above[depth + 1] = &board->nodes[board->node_count];
		err = index_node(board, at, above[depth]);
	}
	return err;
}

static int check_format(const struct board_tree *board, size_t size)
{
	bool has_magic = size >= sizeof(struct fdt_header) && fdt_magic(board->fdt) == FDT_MAGIC;
	int err;

	if (!has_magic && (strstr(board->fdt, "/dts-v1/") || strstr(board->fdt, "#include")))
		return fail(
			-EINVAL,
			"%s is a device tree's source; compile it with `dtc -O dtb -o board.dtb %s`",
			board->path, board->path);
	if (!has_magic)
		return fail(-EINVAL, "%s is not a device tree; " GIVE_A_DTB, board->path);
	err = fdt_check_full(board->fdt, size);
	if (!err && !fdt_get_name(board->fdt, 0, NULL))
		err = -FDT_ERR_BADSTRUCTURE;
	if (err)
		return fail(-EINVAL, "the device tree %s is damaged (%s); copy or compile it again",
			    board->path, fdt_strerror(err));
	return 0;
}

static int check_contents(const struct board_tree *board)
{
	const struct board_node *reserved = board_find(board, "/reserved-memory");
	struct cell_counts root, its;

	for_each_board_node(node, board)
		if (board_node_is(node, "opensbi,domain,config") ||
		    board_node_is(node, PARTITION_COMPATIBLE))
			return fail(
				-EINVAL,
				"%s is already divided into domains, by %s; give the board's own tree, as it was before",
				board->path, node->path);
	if (!read_cell_counts(board->nodes, &root))
		return fail(
			-EINVAL,
			"the root of %s needs 1 or 2 for both #address-cells and #size-cells; " GIVE_A_DTB,
			board->path);
	if (reserved && (!read_cell_counts(reserved, &its) || its.address != root.address ||
			 its.size != root.size || !board_node_has(reserved, "ranges")))
		return fail(
			-EINVAL,
			"Linux would ignore /reserved-memory in %s; give that node an empty `ranges`, and the root's #address-cells and #size-cells",
			board->path);
	return 0;
}

int board_tree_read(struct board_tree *board)
{
	size_t size;
	int err = read_file(board->path, MOST_TREE_BYTES, &board->fdt, &size);

	if (err)
		return fail(err, "%s; " GIVE_A_DTB, failure());
	err = check_format(board, size);
	if (err)
		return err;
	err = board_tree_index(board);
	if (err)
		return err;
	return check_contents(board);
}

void board_tree_clear(struct board_tree *board)
{
	for (size_t i = 0; i < board->node_count; i++)
		free(board->nodes[i].path);
	free(board->nodes);
	free(board->fdt);
}
