// SPDX-License-Identifier: MIT
/* Finds the nodes of `devices`, and the PMP regions that cover their registers. */
#include "partition_plan.h"

const struct plan_device *plan_device_of(const struct partition_plan *plan,
					 const struct board_node *node)
{
	for (size_t i = 0; i < plan->device_count; i++)
		if (board_node_is_under(node, plan->devices[i].node))
			return &plan->devices[i];
	return NULL;
}

/* Whether @typed is how @path ends or begins, as "gpio@1000" and "/soc/gpio" are */
static bool is_part_of(const char *typed, const char *path)
{
	const char *name = strrchr(path, '/') + 1;
	const char *from = *typed == '/' ? path : name;
	size_t length = strlen(typed);

	if (!strcasecmp(typed + (*typed == '/'), name))
		return true;
	return !strncasecmp(typed, from, length) && from[length] == '@';
}

static void refuse_unknown(struct partition_plan *plan, const struct node *item)
{
	struct suggestion nearest = { .typed = item->text };
	struct text alike = {};

	for_each_board_node(node, &plan->board) {
		suggest(&nearest, node->path);
		if (is_part_of(item->text, node->path))
			text_list_add(&alike, node->path);
	}
	if (!*alike.s && nearest.best)
		COPY_TEXT(alike.s, nearest.best);
	if (*alike.s)
		plan_error_at(plan, item->at, "the board has no node %s; did you mean %s%s?",
			      item->text, strchr(alike.s, ',') ? "one of " : "", alike.s);
	else
		plan_error_at(
			plan, item->at,
			"the board has no node %s; give a whole path or an alias, as `dtc -O dts %s` shows them",
			item->text, plan->board.path);
}

static bool is_device(const struct board_tree *board, const struct board_node *node)
{
	static const char *const others[] = { "/cpus", "/chosen", "/aliases", "/reserved-memory" };

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (board_node_is_under(node, board_find(board, others[i])))
			return false;
	return node->parent && !board_node_has_type(node, "memory");
}

static void add_device(struct partition_plan *plan, const struct node *item)
{
	const struct board_node *node = board_find(&plan->board, item->text);

	if (!node) {
		refuse_unknown(plan, item);
		return;
	}
	if (!is_device(&plan->board, node)) {
		plan_error_at(plan, item->at, "%s is not a device; remove it", node->path);
		return;
	}
	for (size_t i = 0; i < plan->device_count; i++) {
		if (plan->devices[i].node == node) {
			plan_error_at(plan, item->at, "%s is listed twice; remove one", node->path);
			return;
		}
	}
	plan->devices[plan->device_count++] = (struct plan_device){ node, item->at };
}

/* The smallest aligned power of two, of a page or more, that holds all of @registers */
static struct manifest_region window_around(struct manifest_region registers)
{
	struct manifest_region window = { .size = PARTITION_PAGE_BYTES };

	for (;; window.size *= 2) {
		window.address = registers.address - registers.address % window.size;
		if (region_holds(window, registers))
			return window;
	}
}

static bool are_halves_of_one(struct manifest_region a, struct manifest_region b)
{
	return a.size == b.size && (a.address ^ b.address) == a.size;
}

/* Entries are scarce, so windows are joined wherever that covers nothing more. */
static void add_window(struct partition_plan *plan, struct plan_window window)
{
	for (size_t i = 0; i < plan->window_count; i++) {
		struct plan_window other = plan->windows[i];

		if (region_holds(other.region, window.region))
			return;
		if (are_halves_of_one(other.region, window.region)) {
			window.region.address &= other.region.address;
			window.region.size *= 2;
		} else if (!region_holds(window.region, other.region)) {
			continue;
		}
		plan->windows[i] = plan->windows[--plan->window_count];
		add_window(plan, window);
		return;
	}
	/* No hart has this many PMP entries, so plan_pmp() refuses a list that is full. */
	if (plan->window_count < PLAN_MOST_WINDOWS)
		plan->windows[plan->window_count++] = window;
}

void plan_devices(struct partition_plan *plan)
{
	const struct written_paths *listed = &plan->file->devices;

	for (size_t i = 0; i < listed->count; i++)
		add_device(plan, listed->at[i]);
	for_each_board_node(node, &plan->board) {
		const struct plan_device *device = plan_device_of(plan, node);
		struct manifest_region registers;

		for (size_t i = 0; device && board_node_region(node, i, &registers); i++)
			if (registers.size)
				add_window(plan, (struct plan_window){ window_around(registers),
								       device });
	}
}
