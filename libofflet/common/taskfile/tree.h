/* SPDX-License-Identifier: MIT */
/* YAML as a tree with positions. Aliases and merges are resolved, within limits. */
#ifndef TASKFILE_TREE_H
#define TASKFILE_TREE_H

#include "source.h"

enum node_kind { NODE_EMPTY, NODE_SCALAR, NODE_LIST, NODE_MAP };

struct node {
	enum node_kind kind;
	struct position at;
	char *text;
	size_t count;
	struct node *
		*items; /* a map's keys, all scalars and none repeated, alternate with its values */

	char *anchor;
	size_t weight; /* nodes below it, with aliases counted in full */
	size_t height;
	struct node *made_before;
};

struct tree {
	struct node *root;
	struct node *last_made;
};

/* `root` is NULL after an error that leaves nothing to read on from. */
void tree_parse(struct tree *tree, struct source *source);
void tree_clear(struct tree *tree);

/* Keys match in any letter case. */
const struct node *node_find(const struct node *map, const char *key);

/* Follows a @path of keys, such as "interrupt.timer". NULL if one is missing, or if @map is. */
const struct node *node_at_path(const struct node *map, const char *path);

#endif
