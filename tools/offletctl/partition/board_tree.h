/* SPDX-License-Identifier: MIT */
/* A board's own device tree, read and indexed. */
#ifndef PARTITION_BOARD_TREE_H
#define PARTITION_BOARD_TREE_H

#include <libfdt.h>

#include "common/util/util.h"
#include "partition/protocol/manifest.h"

struct board_node {
	const void *fdt;
	int offset;
	const struct board_node *parent; /* NULL for the root */
	char *path;
	uint32_t phandle; /* 0 if it has none */
	bool is_enabled; /* by its own `status`, and by that of every node above it */
};

struct board_tree {
	char path[PATH_MAX];
	char *fdt;
	size_t node_count;
	struct board_node *nodes; /* in the order of the file, so the root is the first */
};

#define for_each_board_node(node, board)                     \
	for (const struct board_node *node = (board)->nodes; \
	     node < (board)->nodes + (board)->node_count; node++)

/* Reads the file at @board's `path`. It refuses a tree that can't be given a partition. */
int board_tree_read(struct board_tree *board);
void board_tree_clear(struct board_tree *board);

/* For a sound tree that is in `fdt` already. board_tree_clear() frees that too. */
int board_tree_index(struct board_tree *board);

/* Each gives NULL if there is none. @name is a whole path, or an alias. */
const struct board_node *board_find(const struct board_tree *board, const char *name);
const struct board_node *board_find_phandle(const struct board_tree *board, uint32_t phandle);

/* Whether @node is @top, or lies anywhere below it */
bool board_node_is_under(const struct board_node *node, const struct board_node *top);

bool board_node_has(const struct board_node *node, const char *property);
bool board_node_is(const struct board_node *node, const char *compatible);
bool board_node_has_type(const struct board_node *node, const char *device_type);

/* The property's first string, or "" */
const char *board_node_text(const struct board_node *node, const char *property);

/* A property of one cell or two */
uint64_t board_node_number(const struct board_node *node, const char *property, uint64_t otherwise);

/* Entry @index of its `reg`, as the harts see it. False if there is none, or if they can't. */
bool board_node_region(const struct board_node *node, size_t index, struct manifest_region *region);

#endif
