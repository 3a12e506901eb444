// SPDX-License-Identifier: MIT
/* Finds what the file would give to the partition, though Linux or firmware still uses it. */
#include "partition_plan.h"
#include "references.h"

bool is_reset_node(const struct board_node *node)
{
	return board_node_is(node, "gpio-restart") || board_node_is(node, "gpio-poweroff") ||
	       board_node_is(node, "syscon-reboot") || board_node_is(node, "syscon-poweroff");
}

static bool is_line(const struct reference *reference)
{
	return !strcmp(reference->property, "gpios") && reference->argument_count;
}

const struct board_node *reset_node_of_line(const struct board_tree *board,
					    const struct board_node *chip, uint32_t offset)
{
	/* A node that is disabled still tells how the board is wired. */
	for_each_board_node(node, board) {
		if (!is_reset_node(node))
			continue;
		for (struct references at = { board, node }; references_next(&at);)
			if (is_line(&at.found) && at.found.provider == chip &&
			    fdt32_ld(at.found.arguments) == offset)
				return node;
	}
	return NULL;
}

static bool linux_keeps(const struct partition_plan *plan, const struct board_node *node)
{
	return node->is_enabled && !plan_device_of(plan, node) && !is_reset_node(node);
}

static const struct board_node *console_of(const struct board_tree *board)
{
	const struct board_node *chosen = board_find(board, "/chosen");
	struct text name;

	COPY_TEXT(name.s, chosen ? board_node_text(chosen, "stdout-path") : "");
	/* Its speed may follow, as in "serial0:115200n8". */
	name.s[strcspn(name.s, ":")] = '\0';
	return board_find(board, *name.s ? name.s : "serial0");
}

static bool interrupts_harts(const struct board_tree *board, const struct board_node *node)
{
	for (struct references at = { board, node }; references_next(&at);)
		if (board_node_is(at.found.provider, "riscv,cpu-intc"))
			return true;
	return false;
}

/* What @node is, if neither firmware nor Linux can do without it; otherwise NULL */
static const char *vital_role_of(const struct board_tree *board, const struct board_node *node)
{
	bool is_controller = board_node_has(node, "interrupt-controller");

	if (!node->is_enabled)
		return NULL;
	if (node == console_of(board))
		return "the console of firmware and Linux; remove it, or name another in the stdout-path of the board's /chosen";
	if (board_node_is(node, "riscv,aplic") || (is_controller && interrupts_harts(board, node)))
		return "the interrupt controller of firmware and Linux; remove it, and let the partition poll";
	if (interrupts_harts(board, node))
		return "how firmware times and wakes every hart; remove it, since the partition gets its timer from firmware";
	return NULL;
}

/* Returns whether @device has such a node. */
static bool refuse_vital(struct partition_plan *plan, const struct plan_device *device)
{
	for_each_board_node(node, &plan->board) {
		const char *role;

		if (!board_node_is_under(node, device->node))
			continue;
		role = vital_role_of(&plan->board, node);
		if (!role)
			continue;
		plan_error_at(plan, device->at, "%s can't be given to both sides, and it is %s",
			      node->path, role);
		return true;
	}
	return false;
}

/* An LED or a key is only a part of the node above it, which is the one that has a driver. */
static const struct board_node *driven_node_of(const struct board_node *node)
{
	const struct board_node *at = node;

	while (at->parent && !board_node_has(at, "compatible") && !board_node_has(at, "reg"))
		at = at->parent;
	return at->parent ? at : node;
}

static bool serves_whole_board(const struct board_node *node)
{
	return board_node_has(node, "#clock-cells") || board_node_has(node, "#reset-cells") ||
	       board_node_has(node, "#power-domain-cells") || board_node_has(node, "cache-level");
}

/* Finds the first thing of @device's that @user needs. */
static bool find_use(const struct partition_plan *plan, const struct plan_device *device,
		     const struct board_node *user, struct reference *use)
{
	for (struct references at = { &plan->board, user }; references_next(&at);) {
		if (plan_device_of(plan, at.found.provider) != device ||
		    !at.found.provider->is_enabled)
			continue;
		*use = at.found;
		return true;
	}
	return false;
}

static void refuse_users(struct partition_plan *plan, const struct plan_device *device)
{
	const struct board_node *last_named = NULL;

	for_each_board_node(user, &plan->board) {
		const struct board_node *driven = driven_node_of(user);
		struct reference use;

		if (driven == last_named || !linux_keeps(plan, user) ||
		    !find_use(plan, device, user, &use))
			continue;
		/* Linux can't do without all that use such a device, so to list them is no help. */
		if (serves_whole_board(use.provider) || vital_role_of(&plan->board, driven)) {
			plan_error_at(
				plan, device->at,
				"%s can't be given to both sides, and Linux needs it for the '%s' of %s; remove it",
				device->node->path, use.property, user->path);
			return;
		}
		plan_error_at(
			plan, device->at,
			"%s can't be given to both sides, and Linux needs it for the '%s' of %s; add %s to 'devices', so that Linux does without it, or remove that property from the board's tree",
			device->node->path, use.property, user->path, driven->path);
		last_named = driven;
	}
}

static bool has_reset(const struct board_tree *board, const struct board_node *node,
		      const struct reference *reset)
{
	for (struct references at = { board, node }; references_next(&at);)
		if (!strcmp(at.found.property, reset->property) &&
		    at.found.provider == reset->provider &&
		    !memcmp(at.found.arguments, reset->arguments,
			    reset->argument_count * sizeof(fdt32_t)))
			return true;
	return false;
}

static void refuse_shared_resets(struct partition_plan *plan, const struct plan_device *device,
				 const struct board_node *node)
{
	for (struct references at = { &plan->board, node }; references_next(&at);) {
		if (strcmp(at.found.property, "resets") != 0)
			continue;
		for_each_board_node(other, &plan->board)
			if (linux_keeps(plan, other) && has_reset(&plan->board, other, &at.found))
				plan_error_at(
					plan, device->at,
					"%s shares a reset line with %s, so Linux could reset it; add %s to 'devices' too",
					node->path, other->path, other->path);
	}
}

static bool lies_in(const struct board_node *node, struct manifest_region window)
{
	struct manifest_region registers;

	for (size_t i = 0; board_node_region(node, i, &registers); i++)
		if (registers.size && regions_overlap(registers, window))
			return true;
	return false;
}

static void refuse_neighbours(struct partition_plan *plan, const struct plan_window *window)
{
	for_each_board_node(node, &plan->board)
		if (linux_keeps(plan, node) && lies_in(node, window->region))
			plan_error_at(
				plan, window->device->at,
				"PMP can only give %s away with all %s from 0x%jx, where Linux has %s; add that to 'devices' too, or use another device",
				window->device->node->path, size_text(window->region.size).s,
				(uintmax_t)window->region.address, node->path);
}

/* Linux's `reboot` no longer drives such a line, but any program that may use the chip can. */
static void warn_of_reset_line(struct partition_plan *plan, const struct board_node *reset)
{
	for (struct references at = { &plan->board, reset }; references_next(&at);)
		if (is_line(&at.found) && linux_keeps(plan, at.found.provider))
			source_warning(
				&plan->file->source, partition_file_position(plan->file, "devices"),
				"Linux keeps %s, whose line %u is the board's %s, so it can still end the partition; add the chip to 'devices', or let no program drive that line",
				at.found.provider->path, fdt32_ld(at.found.arguments),
				board_node_text(reset, "compatible"));
}

void refuse_devices_of_both_sides(struct partition_plan *plan)
{
	for (size_t i = 0; i < plan->device_count; i++)
		if (!refuse_vital(plan, &plan->devices[i]))
			refuse_users(plan, &plan->devices[i]);
	for (size_t i = 0; i < plan->window_count; i++)
		refuse_neighbours(plan, &plan->windows[i]);
	for_each_board_node(node, &plan->board) {
		const struct plan_device *device = plan_device_of(plan, node);

		if (device)
			refuse_shared_resets(plan, device, node);
		if (is_reset_node(node) && !plan->file->source.error_count)
			warn_of_reset_line(plan, node);
	}
}
