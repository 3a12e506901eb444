// SPDX-License-Identifier: MIT
/* Chooses the partition's hart and Linux's boot hart, and learns what the payload must know. */
#include "partition_plan.h"

#define NO_HART UINT64_MAX

static uint64_t id_of(const struct board_node *hart)
{
	return board_node_number(hart, "reg", NO_HART);
}

bool is_hart(const struct board_node *node)
{
	return node->parent && !strcmp(node->parent->path, "/cpus") &&
	       board_node_has_type(node, "cpu") && id_of(node) != NO_HART;
}

/* A tree has no word for S-mode. Firmware and Linux both go by the MMU. */
static bool has_mmu(const struct board_node *hart)
{
	const char *type = board_node_text(hart, "mmu-type");

	return *type && strcmp(type, "riscv,none") != 0;
}

bool plan_linux_has_hart(const struct partition_plan *plan, const struct board_node *node)
{
	return is_hart(node) && node->is_enabled && has_mmu(node) && node != plan->hart;
}

static bool is_riscv64(const struct board_node *hart)
{
	return !strncasecmp(board_node_text(hart, "riscv,isa-base"), "rv64", strlen("rv64")) ||
	       !strncasecmp(board_node_text(hart, "riscv,isa"), "rv64", strlen("rv64"));
}

/* Newer trees have a list. Older ones have one string, such as rv64imafdc_zicsr_sstc. */
static bool has_extension(const struct board_node *hart, const char *name)
{
	static const char list[] = "riscv,isa-extensions";
	struct text isa;
	char *rest = isa.s, *letters;

	if (board_node_has(hart, list))
		return fdt_stringlist_search(hart->fdt, hart->offset, list, name) >= 0;
	COPY_TEXT(isa.s, board_node_text(hart, "riscv,isa"));
	letters = strsep(&rest, "_");
	if (strlen(name) == 1) {
		/* A longer name may follow the letters with no underscore before it. */
		letters[strcspn(letters, "sxz")] = '\0';
		return strchr(letters, *name) || (strchr(letters, 'g') && strchr("imafd", *name));
	}
	for (const char *word; (word = strsep(&rest, "_"));)
		if (!strcmp(word, name))
			return true;
	return false;
}

/* The first of RV64GC's letters that @hart lacks, or NULL */
static const char *missing_extension(const struct board_node *hart)
{
	static const char *const needed[] = { "m", "a", "f", "d", "c" };

	for (size_t i = 0; i < ARRAY_SIZE(needed); i++)
		if (!has_extension(hart, needed[i]))
			return needed[i];
	return NULL;
}

static const struct board_node *find_hart(const struct partition_plan *plan, uint64_t id)
{
	for_each_board_node(node, &plan->board)
		if (is_hart(node) && id_of(node) == id)
			return node;
	return NULL;
}

/* Why Linux couldn't run on @hart, which may be NULL; or NULL if it could */
static const char *flaw_of(const struct board_node *hart)
{
	if (!hart)
		return "is not in the board's device tree";
	if (!hart->is_enabled)
		return "is disabled in the board's device tree";
	if (!has_mmu(hart))
		return "has no MMU, and so is taken to have no S-mode";
	return NULL;
}

static bool suits_payload(const struct partition_plan *plan, const struct board_node *hart)
{
	return *plan->file->payload || !missing_extension(hart);
}

/* The harts that 'hart' could name, or those that 'boot_hart' could */
static struct text choices(const struct partition_plan *plan, bool for_partition)
{
	const struct board_node *taken = for_partition ? plan->boot_hart : plan->hart;
	struct text list = {}, remedy;

	for_each_board_node(node, &plan->board) {
		char id[24];

		if (!is_hart(node) || flaw_of(node) || node == taken ||
		    (for_partition && !suits_payload(plan, node)))
			continue;
		snprintf(id, sizeof(id), "%ju", (uintmax_t)id_of(node));
		text_list_add(&list, id);
	}
	if (*list.s)
		snprintf(remedy.s, sizeof(remedy.s), "use %s %.900s",
			 strchr(list.s, ',') ? "one of the harts" : "hart", list.s);
	else
		COPY_TEXT(remedy.s, "use a board with one more hart that has an MMU and RV64GC");
	return remedy;
}

static const struct board_node *first_usable_hart(const struct partition_plan *plan)
{
	const struct board_node *first = NULL;

	for_each_board_node(node, &plan->board)
		if (is_hart(node) && !flaw_of(node) && (!first || id_of(node) < id_of(first)))
			first = node;
	return first;
}

static bool has_hart_for_linux(const struct partition_plan *plan)
{
	for_each_board_node(node, &plan->board)
		if (plan_linux_has_hart(plan, node))
			return true;
	return false;
}

static void check_own_hart(struct partition_plan *plan)
{
	const struct board_node *hart = plan->hart;
	uintmax_t id = plan->file->hart;

	if (flaw_of(hart))
		plan_error(plan, "hart", "hart %ju %s; %s", id, flaw_of(hart),
			   choices(plan, true).s);
	else if (!has_hart_for_linux(plan))
		plan_error(
			plan, "hart",
			"hart %ju is the only one with an MMU, so Linux would have none; use a board with more harts",
			id);
	else if (hart == plan->boot_hart)
		plan_error(
			plan, "hart",
			"hart %ju is the boot hart, which starts firmware and Linux; %s, or give 'linux' another 'boot_hart'",
			id, choices(plan, true).s);
	else if (!suits_payload(plan, hart))
		plan_error(
			plan, "hart",
			"hart %ju lacks the extension '%s', and offlet's payload needs RV64GC; %s",
			id, missing_extension(hart), choices(plan, true).s);
}

static void read_counter(struct partition_plan *plan)
{
	static const char property[] = "timebase-frequency";
	uint64_t hz = board_node_number(plan->hart->parent, property, 0);

	plan->settings.counter_hz = board_node_number(plan->hart, property, hz);
	plan->settings.has_sstc = has_extension(plan->hart, "sstc");
	if (!plan->settings.counter_hz || plan->settings.counter_hz > UINT32_MAX)
		plan_error(
			plan, "board",
			"%s doesn't say how fast the harts' counter runs; give /cpus a timebase-frequency",
			plan->board.path);
}

void plan_harts(struct partition_plan *plan)
{
	const struct partition_file *file = plan->file;
	const struct board_node *first = first_usable_hart(plan);

	if (!first || !is_riscv64(first)) {
		plan_error(
			plan, "board",
			"%s has no riscv64 hart with an MMU, and a partition needs OpenSBI; give the device tree of a riscv64 board",
			plan->board.path);
		return;
	}
	plan->hart = find_hart(plan, file->hart);
	plan->boot_hart = first;
	if (partition_file_has(file, "linux.boot_hart"))
		plan->boot_hart = find_hart(plan, file->boot_hart);
	if (flaw_of(plan->boot_hart))
		plan_error(plan, "linux.boot_hart", "hart %ju %s; %s", (uintmax_t)file->boot_hart,
			   flaw_of(plan->boot_hart), choices(plan, false).s);
	check_own_hart(plan);
	if (plan->hart)
		read_counter(plan);
}
