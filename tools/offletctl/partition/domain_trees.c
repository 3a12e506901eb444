// SPDX-License-Identifier: MIT
/*
 * Makes both device trees from the board's.
 *
 * firmware.dtb has the domains. OpenSBI reads it, and then turns it into a tree for Linux: it
 * disables what Linux can't have, and reserves what Linux can't reach. Linux boots from that if
 * there is no store. linux.dtb never passes through firmware, so it has those changes already.
 */
#include "partition/protocol/restart_calls.h"
#include "partition_plan.h"
#include "tree_editor.h"

/*
 * What a domain may do in a region. OpenSBI's three lower bits are for machine mode. They stay
 * clear, since a hart with Smepmp can't give both modes everything.
 */
#define MAY_READ (1U << 3)
#define MAY_WRITE (1U << 4)
#define MAY_EXECUTE (1U << 5)
#define MAY_DO_ALL (MAY_READ | MAY_WRITE | MAY_EXECUTE)
#define MAY_DO_NOTHING 0

#define SUPERVISOR_MODE 1
#define NO_INTERRUPT 0xffffffffU

static const struct region_use {
	const char *name;
	uint32_t by_partition, by_linux;
} region_uses[REGIONS] = {
	[REGION_MEMORY] = { "memory", MAY_DO_ALL, MAY_DO_NOTHING },
	[REGION_REPORTS] = { "reports", MAY_READ | MAY_WRITE, MAY_READ },
	[REGION_SHARED_PAGE] = { "shared-page", MAY_READ | MAY_WRITE, MAY_DO_ALL },
	[REGION_STORE] = { "store", MAY_DO_NOTHING, MAY_READ | MAY_EXECUTE },
};

/* The phandles that firmware.dtb adds, counting from the first that the board leaves free */
enum new_phandle {
	PHANDLE_PARTITION,
	PHANDLE_LINUX,
	PHANDLE_EVERYTHING,
	PHANDLE_REGIONS,
	PHANDLE_WINDOWS = PHANDLE_REGIONS + REGIONS,
	PHANDLE_BOARD_NODES = PHANDLE_WINDOWS + PLAN_MOST_WINDOWS,
};

struct making {
	const struct partition_plan *plan;
	struct tree_editor editor;
	uint32_t first_free_phandle;
};

static uint32_t new_phandle(const struct making *making, size_t which)
{
	return making->first_free_phandle + which;
}

static uint32_t phandle_of(const struct making *making, const struct board_node *node)
{
	if (node->phandle)
		return node->phandle;
	return new_phandle(making, PHANDLE_BOARD_NODES + (node - making->plan->board.nodes));
}

/* Without the reset nodes, Linux's `reboot` goes to firmware, which stops only Linux's harts. */
static bool is_taken_from_linux(const struct partition_plan *plan, const struct board_node *node)
{
	return node->is_enabled && (plan_device_of(plan, node) || is_reset_node(node));
}

/* A tree that was copied from a running board has the reservations of its old firmware. */
static bool is_old_reservation(const struct partition_plan *plan, const struct board_node *node)
{
	static const char prefix[] = "/reserved-memory/mmode_resv";
	struct manifest_region region;

	return !strncmp(node->path, prefix, strlen(prefix)) &&
	       board_node_region(node, 0, &region) && region_holds(plan->firmware, region);
}

static void reserve(struct making *making, const char *name, struct manifest_region region)
{
	struct tree_editor *editor = &making->editor;
	int parent = tree_need_node(editor, 0, "reserved-memory");
	int node;

	tree_set_flag(editor, parent, "ranges");
	tree_set_cell(editor, parent, "#size-cells", fdt_size_cells(editor->fdt, 0));
	tree_set_cell(editor, parent, "#address-cells", fdt_address_cells(editor->fdt, 0));
	node = tree_add_node(editor, parent, "offlet-%s@%llx", name, region.address);
	tree_set_flag(editor, node, "no-map");
	tree_append_region(editor, node, region);
}

/* Reserves the regions that Linux may use in some way, and tells it where they are. */
static void add_nodes_of_both_trees(struct making *making)
{
	const struct manifest_region *regions = making->plan->regions;
	struct tree_editor *editor = &making->editor;
	int node;

	for (size_t id = 0; id < REGIONS; id++)
		if (regions[id].size && region_uses[id].by_linux != MAY_DO_NOTHING)
			reserve(making, region_uses[id].name, regions[id]);

	node = tree_add_node(editor, 0, "partition@%llx", regions[REGION_SHARED_PAGE].address);
	tree_set_cell(editor, node, "offlet,hart", making->plan->file->hart);
	if (making->plan->file->restart_after_ns)
		tree_set_flag(editor, node, "offlet,restarts-linux");
	tree_append_region(editor, node, regions[REGION_SHARED_PAGE]);
	if (regions[REGION_REPORTS].size)
		tree_append_region(editor, node, regions[REGION_REPORTS]);
	tree_set_text(editor, node, "compatible", PARTITION_COMPATIBLE);
}

/*
 * Firmware offers its call for a reset only if it has a device to do one with. So a node that Linux
 * loses stays enabled here, and firmware disables it on the way to Linux. Neither domain is allowed
 * a reset, so firmware never drives that device.
 */
static void mark_node_for_firmware(struct making *making, const struct board_node *node)
{
	/* OpenSBI loses its place in the list of such nodes if one grows while it disables it. */
	static const char okay_with_room[sizeof("disabled")] = "okay";
	const struct partition_plan *plan = making->plan;
	struct tree_editor *editor = &making->editor;

	if (node == plan->hart)
		tree_set_cell(editor, node->offset, "opensbi-domain",
			      new_phandle(making, PHANDLE_PARTITION));
	else if (plan_linux_has_hart(plan, node))
		tree_set_cell(editor, node->offset, "opensbi-domain",
			      new_phandle(making, PHANDLE_LINUX));
	else if (is_taken_from_linux(plan, node))
		tree_editor_check(editor, fdt_setprop(editor->fdt, node->offset, "status",
						      okay_with_room, sizeof(okay_with_room)));
	else
		return;
	tree_set_cell(editor, node->offset, "phandle", phandle_of(making, node));
}

static int add_memregion(struct making *making, int domains, const char *name,
			 struct manifest_region region, size_t which)
{
	struct tree_editor *editor = &making->editor;
	int node = tree_add_node(editor, domains, "%s-%llx", name, region.address);

	tree_set_cell(editor, node, "phandle", new_phandle(making, which));
	/* All of the address space is 2 to the 64th, which leaves a size of 0. */
	tree_set_cell(editor, node, "order", region.size ? __builtin_ctzll(region.size) : 64);
	tree_set_two_cells(editor, node, "base", region.address);
	tree_set_text(editor, node, "compatible", "opensbi,domain,memregion");
	return node;
}

static void add_memregions(struct making *making, int domains)
{
	const struct partition_plan *plan = making->plan;
	int memory;

	add_memregion(making, domains, "everything", (struct manifest_region){},
		      PHANDLE_EVERYTHING);
	for (size_t i = 0; i < plan->window_count; i++) {
		int node = add_memregion(making, domains, "devices", plan->windows[i].region,
					 PHANDLE_WINDOWS + i);

		tree_set_flag(&making->editor, node, "mmio");
	}
	for (size_t id = 0; id < REGIONS; id++)
		if (plan->regions[id].size && id != REGION_MEMORY)
			add_memregion(making, domains, region_uses[id].name, plan->regions[id],
				      PHANDLE_REGIONS + id);

	/* Firmware disables the `devices` of any region that Linux can't reach. One will do. */
	memory = add_memregion(making, domains, region_uses[REGION_MEMORY].name,
			       plan->regions[REGION_MEMORY], PHANDLE_REGIONS + REGION_MEMORY);
	for_each_board_node(node, &plan->board)
		if (is_taken_from_linux(plan, node))
			tree_append_cell(&making->editor, memory, "devices",
					 phandle_of(making, node));
}

static void grant(struct making *making, int domain, size_t which, uint32_t access)
{
	tree_append_cell(&making->editor, domain, "regions", new_phandle(making, which));
	tree_append_cell(&making->editor, domain, "regions", access);
}

static int add_domain(struct making *making, int domains, const char *name, size_t which,
		      const struct board_node *boot_hart)
{
	struct tree_editor *editor = &making->editor;
	int domain = tree_add_node(editor, domains, "%s", name);

	tree_set_cell(editor, domain, "phandle", new_phandle(making, which));
	tree_set_cell(editor, domain, "next-mode", SUPERVISOR_MODE);
	tree_set_cell(editor, domain, "boot-hart", phandle_of(making, boot_hart));
	tree_set_text(editor, domain, "compatible", "opensbi,domain,instance");
	return domain;
}

/* It can reach only what it is granted. */
static void add_partitions_domain(struct making *making, int domains)
{
	const struct partition_plan *plan = making->plan;
	struct tree_editor *editor = &making->editor;
	int domain = add_domain(making, domains, RESTART_PARTITION_DOMAIN, PHANDLE_PARTITION,
				plan->hart);

	tree_set_cell(editor, domain, "possible-harts", phandle_of(making, plan->hart));
	tree_set_two_cells(editor, domain, "next-addr", plan->regions[REGION_MEMORY].address);
	/* By default a1 would point to Linux's device tree, which a payload can't read. */
	tree_set_two_cells(editor, domain, "next-arg1", plan->regions[REGION_SHARED_PAGE].address);
	for (size_t id = 0; id < REGIONS; id++)
		if (plan->regions[id].size && region_uses[id].by_partition != MAY_DO_NOTHING)
			grant(making, domain, PHANDLE_REGIONS + id, region_uses[id].by_partition);
	for (size_t i = 0; i < plan->window_count; i++)
		grant(making, domain, PHANDLE_WINDOWS + i, MAY_READ | MAY_WRITE);
}

/* It can reach everything, but for the exceptions. A smaller region overrules a larger one. */
static void add_linuxs_domain(struct making *making, int domains)
{
	const struct partition_plan *plan = making->plan;
	struct tree_editor *editor = &making->editor;
	int domain =
		add_domain(making, domains, RESTART_LINUX_DOMAIN, PHANDLE_LINUX, plan->boot_hart);

	for_each_board_node(node, &plan->board)
		if (plan_linux_has_hart(plan, node))
			tree_append_cell(editor, domain, "possible-harts",
					 phandle_of(making, node));
	/* With no store, it starts wherever the boot stage has told firmware. */
	if (plan->regions[REGION_STORE].size)
		tree_set_two_cells(editor, domain, "next-addr",
				   plan->regions[REGION_STORE].address);
	for (size_t id = 0; id < REGIONS; id++)
		if (plan->regions[id].size && region_uses[id].by_linux != MAY_DO_ALL)
			grant(making, domain, PHANDLE_REGIONS + id, region_uses[id].by_linux);
	for (size_t i = 0; i < plan->window_count; i++)
		grant(making, domain, PHANDLE_WINDOWS + i, MAY_DO_NOTHING);
	grant(making, domain, PHANDLE_EVERYTHING, MAY_DO_ALL);
}

/* Firmware makes the tree right only for the domain of the hart that happens to start first. */
static void fix_cold_boot_hart(struct making *making, int chosen)
{
	struct tree_editor *editor = &making->editor;
	int config = fdt_node_offset_by_compatible(editor->fdt, chosen, "opensbi,config");

	if (config < 0)
		config = tree_need_node(editor, chosen, "opensbi-config");
	tree_set_cell(editor, config, "cold-boot-harts",
		      phandle_of(making, making->plan->boot_hart));
	tree_set_text(editor, config, "compatible", "opensbi,config");
}

/* Firmware itself reserves its own memory and the partition's. Linux would object to a second. */
static void add_nodes_for_firmware(struct making *making)
{
	struct tree_editor *editor = &making->editor;
	int chosen = tree_need_node(editor, 0, "chosen");
	int domains;

	fix_cold_boot_hart(making, chosen);
	domains = tree_add_node(editor, chosen, "opensbi-domains");
	tree_set_text(editor, domains, "compatible", "opensbi,domain,config");
	/* A new node comes before its elders, and firmware starts the domains in their order. */
	add_linuxs_domain(making, domains);
	add_partitions_domain(making, domains);
	add_memregions(making, domains);
}

/* The PLIC has a context for each hart and mode. Linux must leave machine mode's alone. */
static void hide_machine_contexts(struct making *making, const struct board_node *plic)
{
	int bytes = 0;
	fdt32_t *cells =
		fdt_getprop_w(making->editor.fdt, plic->offset, "interrupts-extended", &bytes);

	for (size_t i = 1; cells && i < bytes / sizeof(*cells); i += 2)
		if (fdt32_ld(&cells[i]) == MACHINE_EXTERNAL_INTERRUPT)
			fdt32_st(&cells[i], NO_INTERRUPT);
}

static void mark_node_for_linux(struct making *making, const struct board_node *node)
{
	const struct partition_plan *plan = making->plan;
	struct tree_editor *editor = &making->editor;

	if (board_node_is(node, "opensbi,config"))
		tree_editor_check(editor, fdt_del_node(editor->fdt, node->offset));
	else if (is_taken_from_linux(plan, node) || is_firmwares_controller(&plan->board, node) ||
		 (is_hart(node) && !plan_linux_has_hart(plan, node)))
		tree_set_text(editor, node->offset, "status", "disabled");
	else if (board_node_is(node, "sifive,plic-1.0.0") || board_node_is(node, "riscv,plic0"))
		hide_machine_contexts(making, node);
}

static void add_nodes_for_linux(struct making *making)
{
	reserve(making, region_uses[REGION_MEMORY].name, making->plan->regions[REGION_MEMORY]);
	reserve(making, "firmware", making->plan->firmware);
}

static int make_tree(struct partition_plan *plan, enum built_id id)
{
	struct making making = { .plan = plan };
	int err = tree_editor_open(&making.editor, &plan->board);

	if (err)
		return err;
	tree_editor_check(&making.editor,
			  fdt_generate_phandle(plan->board.fdt, &making.first_free_phandle));

	/* From the last node to the first, so that no change moves a node that is still to come */
	for (size_t i = plan->board.node_count; i--;) {
		const struct board_node *node = &plan->board.nodes[i];

		if (is_old_reservation(plan, node))
			tree_editor_check(&making.editor,
					  fdt_del_node(making.editor.fdt, node->offset));
		else if (id == BUILT_FIRMWARE_TREE)
			mark_node_for_firmware(&making, node);
		else
			mark_node_for_linux(&making, node);
	}
	add_nodes_of_both_trees(&making);
	if (id == BUILT_FIRMWARE_TREE)
		add_nodes_for_firmware(&making);
	else
		add_nodes_for_linux(&making);
	return tree_editor_finish(&making.editor, &plan->built[id].bytes, &plan->built[id].size);
}

void plan_trees(struct partition_plan *plan)
{
	if (make_tree(plan, BUILT_FIRMWARE_TREE) || make_tree(plan, BUILT_LINUX_TREE))
		plan_error(plan, "board", "%s", failure());
}
