// SPDX-License-Identifier: MIT
#include "references.h"

#include <fnmatch.h>

struct reference_kind {
	const char *pattern; /* of the property's name, for fnmatch() */
	const char *count_name; /* the provider's property that counts the arguments, if any */
	bool has_only_one; /* whatever follows the first phandle is no phandle */
};

static const struct reference_kind kinds[] = {
	{ "gpio", "#gpio-cells" },
	{ "gpios", "#gpio-cells" },
	{ "*-gpio", "#gpio-cells" },
	{ "*-gpios", "#gpio-cells" },
	{ "interrupts-extended", "#interrupt-cells" },
	{ "msi-parent", "#msi-cells" },
	{ "clocks", "#clock-cells" },
	{ "assigned-clocks", "#clock-cells" },
	{ "assigned-clock-parents", "#clock-cells" },
	{ "resets", "#reset-cells" },
	{ "power-domains", "#power-domain-cells" },
	{ "pwms", "#pwm-cells" },
	{ "dmas", "#dma-cells" },
	{ "phys", "#phy-cells" },
	{ "mboxes", "#mbox-cells" },
	{ "iommus", "#iommu-cells" },
	{ "io-channels", "#io-channel-cells" },
	{ "thermal-sensors", "#thermal-sensor-cells" },
	{ "sound-dai", "#sound-dai-cells" },
	{ "hwlocks", "#hwlock-cells" },
	{ "nvmem-cells", "#nvmem-cell-cells" },
	{ "*-supply" },
	{ "pinctrl-[0-9]*" },
	{ "phy-handle" },
	{ "i2c-bus" },
	{ "i2c-parent" },
	{ "next-level-cache" },
	{ "regmap" },
	{ "*syscon", .has_only_one = true },
};

static const struct reference_kind *kind_of(const struct board_node *node, const char *property)
{
	/* A count of lines, and a hog's own lines, look like references and are none. */
	if (!fnmatch("*nr-gpio*", property, 0) || board_node_has(node, "gpio-hog"))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!fnmatch(kinds[i].pattern, property, 0))
			return &kinds[i];
	return NULL;
}

const struct board_node *interrupt_parent_of(const struct board_tree *board,
					     const struct board_node *node)
{
	for (const struct board_node *at = node; at; at = at->parent) {
		if (at != node && board_node_has(at, "#interrupt-cells"))
			return at;
		if (board_node_has(at, "interrupt-parent"))
			return board_find_phandle(board,
						  board_node_number(at, "interrupt-parent", 0));
	}
	return NULL;
}

/* Takes the next phandle from the property at hand. Returns whether it names a node. */
static bool take_reference(struct references *walk)
{
	struct reference *found = &walk->found;
	uint32_t phandle = fdt32_ld(walk->cells++);

	walk->cells_left--;
	/* A zero holds an empty place, as for a chip select that is no GPIO line. */
	if (!phandle)
		return false;
	found->provider = board_find_phandle(walk->board, phandle);
	found->arguments = walk->cells;
	found->argument_count = 0;
	if (found->provider && walk->kind->count_name)
		found->argument_count =
			board_node_number(found->provider, walk->kind->count_name, 0);
	if (!found->provider || found->argument_count > walk->cells_left) {
		walk->cells_left = 0;
		return false;
	}
	walk->cells += found->argument_count;
	walk->cells_left = walk->kind->has_only_one ? 0 : walk->cells_left - found->argument_count;
	return true;
}

static bool next_property(struct references *walk)
{
	const void *fdt = walk->board->fdt;
	int bytes;

	if (walk->property_offset)
		walk->property_offset = fdt_next_property_offset(fdt, walk->property_offset);
	else
		walk->property_offset = fdt_first_property_offset(fdt, walk->node->offset);
	if (walk->property_offset < 0)
		return false;
	walk->cells =
		fdt_getprop_by_offset(fdt, walk->property_offset, &walk->found.property, &bytes);
	if (!walk->cells)
		return false;
	walk->kind = kind_of(walk->node, walk->found.property);
	walk->cells_left = walk->kind ? bytes / sizeof(fdt32_t) : 0;
	return true;
}

bool references_next(struct references *walk)
{
	for (;;) {
		while (walk->cells_left)
			if (take_reference(walk))
				return true;
		if (!next_property(walk))
			return false;
		if (strcmp(walk->found.property, "interrupts") != 0)
			continue;
		walk->found.provider = interrupt_parent_of(walk->board, walk->node);
		walk->found.argument_count = 0;
		if (walk->found.provider)
			return true;
	}
}
