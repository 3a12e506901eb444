/* SPDX-License-Identifier: MIT */
/* The other nodes that a device's driver needs: its GPIO lines, clocks, resets and the like. */
#ifndef PARTITION_REFERENCES_H
#define PARTITION_REFERENCES_H

#include "board_tree.h"

/* A phandle in a property, with the cells that follow it */
struct reference {
	const char *property;
	const struct board_node *provider;
	const fdt32_t *arguments;
	size_t argument_count;
};

/* Set the first two, and then call references_next() until it returns false. */
struct references {
	const struct board_tree *board;
	const struct board_node *node;
	struct reference found;

	/* Only references.c uses the rest. */
	int property_offset;
	const struct reference_kind *kind;
	const fdt32_t *cells;
	size_t cells_left;
};

/* A tree doesn't mark its phandles, so this finds only those of the usual bindings. */
bool references_next(struct references *walk);

/* The controller that @node's `interrupts` go to, or NULL */
const struct board_node *interrupt_parent_of(const struct board_tree *board,
					     const struct board_node *node);

#endif
