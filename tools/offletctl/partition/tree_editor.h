/* SPDX-License-Identifier: MIT */
/*
 * Changes a copy of a board's device tree. The first error is kept for tree_editor_finish(), so
 * that a run of changes needs no checks. A change moves every node that comes after it in the file.
 */
#ifndef PARTITION_TREE_EDITOR_H
#define PARTITION_TREE_EDITOR_H

#include "board_tree.h"

struct tree_editor {
	char *fdt;
	int error; /* libfdt's */
};

/* Until the first change, each of @board's nodes has the same offset in the copy. */
int tree_editor_open(struct tree_editor *editor, const struct board_tree *board);

/* Hands over the tree, to be freed, or frees it and fails. */
int tree_editor_finish(struct tree_editor *editor, char **bytes, size_t *size);

/* Keeps @result, which is that of a call of libfdt, if it is an error. Returns it. */
int tree_editor_check(struct tree_editor *editor, int result);

/* Both return the node's offset. The second adds the node only if it isn't there. */
printf_like(3, 4) int tree_add_node(struct tree_editor *editor, int parent, const char *format,
				    ...);
int tree_need_node(struct tree_editor *editor, int parent, const char *name);

void tree_set_flag(struct tree_editor *editor, int node, const char *property);
void tree_set_text(struct tree_editor *editor, int node, const char *property, const char *text);
void tree_set_cell(struct tree_editor *editor, int node, const char *property, uint32_t cell);
void tree_set_two_cells(struct tree_editor *editor, int node, const char *property,
			uint64_t number);
void tree_append_cell(struct tree_editor *editor, int node, const char *property, uint32_t cell);

/* Appends to `reg`, with as many cells as the root gives to an address and a size. */
void tree_append_region(struct tree_editor *editor, int node, struct manifest_region region);

#endif
