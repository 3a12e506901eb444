/* SPDX-License-Identifier: MIT */
/* YAML as a tree with positions. Aliases and merges are resolved, within limits. */
#ifndef TASKFILE_TREE_H
#define TASKFILE_TREE_H

#include "source.h"

enum node_kind { NODE_EMPTY, NODE_SCALAR, NODE_LIST, NODE_MAP };

struct node {
	enum node_kind kind;
	struct position at;
	char *text; /* of a scalar */

	/* A map's keys alternate with its values. They are scalars, and none is repeated. */
	struct node **items;
	size_t count;

	/* Only tree.c uses the rest. */
	char *anchor;
	size_t weight; /* how many nodes it stands for, with aliases counted in full */
	size_t height; /* how many levels are below it */
	struct node *made_before; /* aliases share nodes, so they are freed from this list */
};

struct tree {
	struct node *root;
	struct node *last_made;
};

/* `root` is NULL after an error that leaves nothing to read on from. */
void tree_parse(struct tree *tree, struct source *source);
void tree_clear(struct tree *tree);

/* The value of @key, in any letter case. NULL if there is none, or if @map is not a map. */
const struct node *node_find(const struct node *map, const char *key);

/* Follows a @path of keys, such as "interrupt.timer". NULL if one is missing, or if @map is. */
const struct node *node_at_path(const struct node *map, const char *path);

#endif
