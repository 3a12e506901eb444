// SPDX-License-Identifier: MIT
#include "tree_editor.h"

#include <stdarg.h>

/* Any node may gain a phandle, a status and a domain, and be listed in a domain's nodes. */
#define ROOM_FOR_EACH_NODE 128
#define ROOM_FOR_NEW_NODES (16 << 10)

int tree_editor_check(struct tree_editor *editor, int result)
{
	if (result < 0 && !editor->error)
		editor->error = result;
	return result;
}

int tree_editor_open(struct tree_editor *editor, const struct board_tree *board)
{
	size_t room = fdt_totalsize(board->fdt) + board->node_count * ROOM_FOR_EACH_NODE +
		      ROOM_FOR_NEW_NODES;

	*editor = (struct tree_editor){ .fdt = calloc(1, room) };
	if (!editor->fdt)
		return fail_memory();
	tree_editor_check(editor, fdt_open_into(board->fdt, editor->fdt, (int)room));
	return 0;
}

int tree_editor_finish(struct tree_editor *editor, char **bytes, size_t *size)
{
	auto_free char *fdt = take(editor->fdt);

	if (tree_editor_check(editor, fdt_pack(fdt)) || editor->error)
		return fail(
			-EINVAL,
			"can't add a partition to the board's device tree (%s); give the board's own tree, as dtc compiles it",
			fdt_strerror(editor->error));
	*size = fdt_totalsize(fdt);
	*bytes = take(fdt);
	return 0;
}

int tree_add_node(struct tree_editor *editor, int parent, const char *format, ...)
{
	char name[64];
	va_list args;

	va_start(args, format);
	vsnprintf(name, sizeof(name), format, args);
	va_end(args);
	return tree_editor_check(editor, fdt_add_subnode(editor->fdt, parent, name));
}

int tree_need_node(struct tree_editor *editor, int parent, const char *name)
{
	int node = fdt_subnode_offset(editor->fdt, parent, name);

	return node >= 0 ? node : tree_add_node(editor, parent, "%s", name);
}

void tree_set_flag(struct tree_editor *editor, int node, const char *property)
{
	tree_editor_check(editor, fdt_setprop_empty(editor->fdt, node, property));
}

void tree_set_text(struct tree_editor *editor, int node, const char *property, const char *text)
{
	tree_editor_check(editor, fdt_setprop_string(editor->fdt, node, property, text));
}

void tree_set_cell(struct tree_editor *editor, int node, const char *property, uint32_t cell)
{
	tree_editor_check(editor, fdt_setprop_u32(editor->fdt, node, property, cell));
}

void tree_set_two_cells(struct tree_editor *editor, int node, const char *property, uint64_t number)
{
	tree_editor_check(editor, fdt_setprop_u64(editor->fdt, node, property, number));
}

void tree_append_cell(struct tree_editor *editor, int node, const char *property, uint32_t cell)
{
	tree_editor_check(editor, fdt_appendprop_u32(editor->fdt, node, property, cell));
}

void tree_append_region(struct tree_editor *editor, int node, struct manifest_region region)
{
	tree_editor_check(editor, fdt_appendprop_addrrange(editor->fdt, 0, node, "reg",
							   region.address, region.size));
}
