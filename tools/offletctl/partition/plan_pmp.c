// SPDX-License-Identifier: MIT
/* Counts each domain's PMP entries. Firmware would drop those that don't fit, and say nothing. */
#include "partition_plan.h"
#include "references.h"

/* For its code, its data, and the CLINT */
#define FIRMWARE_ENTRIES 3

/* OpenSBI has room for no more regions in a domain, however many entries the hart has. */
#define DOMAIN_MOST_REGIONS 16

static bool interrupts_machine_mode(const struct board_tree *board, const struct board_node *node)
{
	for (struct references at = { board, node }; references_next(&at);)
		if (board_node_is(at.found.provider, "riscv,cpu-intc") && at.found.argument_count &&
		    fdt32_ld(at.found.arguments) == MACHINE_EXTERNAL_INTERRUPT)
			return true;
	return false;
}

/* A PLIC serves both modes. The AIA has controllers for each. */
bool is_firmwares_controller(const struct board_tree *board, const struct board_node *node)
{
	if (!board_node_is(node, "riscv,aplic") && !board_node_is(node, "riscv,imsics"))
		return false;
	return board_node_has(node, "riscv,children") || interrupts_machine_mode(board, node);
}

struct entry_sum {
	unsigned int total;
	struct text terms;
};

static void add_term(struct entry_sum *sum, size_t entries, const char *what)
{
	size_t used = strlen(sum->terms.s);

	if (!entries)
		return;
	sum->total += entries;
	snprintf(sum->terms.s + used, sizeof(sum->terms.s) - used, "%s%zu for %s",
		 used ? " + " : "", entries, what);
}

/* Both domains have these: one to be let in, and the other to be kept out. */
static struct entry_sum entries_of_both(const struct partition_plan *plan)
{
	size_t firmware = FIRMWARE_ENTRIES;
	struct entry_sum sum = {};

	for_each_board_node(node, &plan->board)
		if (is_firmwares_controller(&plan->board, node))
			firmware++;
	add_term(&sum, firmware, "firmware");
	add_term(&sum, 1, "'memory'");
	add_term(&sum, partition_file_has(plan->file, "reports"), "'reports'");
	add_term(&sum, plan->window_count, "'devices'");
	return sum;
}

static void check_sum(struct partition_plan *plan, const struct entry_sum *sum)
{
	const struct partition_file *file = plan->file;
	const char *key = "pmp_entries", *fewer = "give the partition fewer devices";

	if (!partition_file_has(file, key))
		key = plan->window_count ? "devices" : "memory";
	if (!plan->window_count)
		fewer = file->store.size ? "do without the store" : "use another board";
	if (sum->total > DOMAIN_MOST_REGIONS)
		plan_error(
			plan, "devices",
			"Linux's harts need %u PMP entries (%s), and OpenSBI uses %d at most; %s",
			sum->total, sum->terms.s, DOMAIN_MOST_REGIONS, fewer);
	else if (sum->total > file->pmp_entries)
		plan_error(
			plan, key,
			"Linux's harts need %u PMP entries (%s), and have %u; %s, or raise 'pmp_entries' if OpenSBI's banner shows a higher PMP count",
			sum->total, sum->terms.s, file->pmp_entries, fewer);
}

void plan_pmp(struct partition_plan *plan)
{
	struct entry_sum for_partition = entries_of_both(plan), for_linux = for_partition;

	add_term(&for_partition, 1, "'shared_page'");
	add_term(&for_linux, partition_file_has(plan->file, "linux.store"), "'store'");
	add_term(&for_linux, 1, "all that Linux keeps");
	plan->partition_pmp_entries = for_partition.total;
	plan->linux_pmp_entries = for_linux.total;
	/* The partition's hart never needs more than Linux's do. */
	check_sum(plan, &for_linux);
}
