// SPDX-License-Identifier: MIT
#include "tree.h"

#include <yaml.h>

#define MOST_LEVELS 16
#define MOST_NODES 4096

struct builder {
	yaml_parser_t parser;
	yaml_event_t event;
	struct tree *tree;
	struct source *source;
	size_t made;
};

static struct position position_of(yaml_mark_t start, yaml_mark_t end)
{
	size_t length =
		start.line == end.line && end.column > start.column ? end.column - start.column : 1;

	return (struct position){ start.line + 1, start.column + 1, length };
}

static struct position here(const struct builder *builder)
{
	return position_of(builder->event.start_mark, builder->event.end_mark);
}

static bool advance(struct builder *builder)
{
	const yaml_parser_t *parser = &builder->parser;

	yaml_event_delete(&builder->event);
	if (yaml_parser_parse(&builder->parser, &builder->event))
		return true;
	source_error(
		builder->source, position_of(parser->problem_mark, parser->problem_mark),
		"not valid YAML: %s; check the indentation, brackets and quotes up to here, and that a space follows each colon",
		parser->problem ?: "out of memory");
	return false;
}

static struct node *refuse(struct builder *builder, const char *message)
{
	source_error(builder->source, here(builder), "%s", message);
	return NULL;
}

static struct node *make(struct builder *builder, enum node_kind kind, const yaml_char_t *tag)
{
	struct node *node;

	if (tag && strncmp((const char *)tag, "tag:yaml.org,2002:", 18) != 0)
		return refuse(builder, "a task file has no tags; remove it, or quote the text");
	if (++builder->made > MOST_NODES)
		return refuse(builder,
			      "the file has over 4096 entries; a task file holds just one task");
	node = calloc(1, sizeof(*node));
	if (!node)
		return refuse(builder, "out of memory");
	*node = (struct node){ kind, here(builder), .weight = 1,
			       .made_before = builder->tree->last_made };
	builder->tree->last_made = node;
	return node;
}

static bool append(struct node *parent, struct node *child)
{
	struct node **items = reallocarray(parent->items, parent->count + 1, sizeof(struct node *));

	if (!items)
		return false;
	parent->items = items;
	items[parent->count++] = child;
	return true;
}

static size_t find_key(const struct node *map, const char *key)
{
	size_t i = 0;

	while (i < map->count && strcasecmp(map->items[i]->text, key) != 0)
		i += 2;
	return i;
}

const struct node *node_find(const struct node *map, const char *key)
{
	size_t i = map->kind == NODE_MAP ? find_key(map, key) : map->count;

	return i < map->count ? map->items[i + 1] : NULL;
}

const struct node *node_at_path(const struct node *map, const char *path)
{
	char keys[128], *rest = keys;

	COPY_TEXT(keys, path);
	while (map && rest)
		map = node_find(map, strsep(&rest, "."));
	return map;
}

static bool merge(struct builder *builder, struct node *map, const struct node *from)
{
	bool ok = true;

	if (from->kind == NODE_LIST)
		for (size_t i = 0; ok && i < from->count; i++)
			ok = merge(builder, map, from->items[i]);
	else if (from->kind != NODE_MAP)
		source_error(builder->source, from->at,
			     "<< merges only maps; give it an alias of one");
	for (size_t i = 0; ok && from->kind == NODE_MAP && i < from->count; i += 2)
		if (!node_find(map, from->items[i]->text))
			ok = append(map, from->items[i]) && append(map, from->items[i + 1]);
	return ok;
}

/* Turn the list of all that a map was written with into its keys and values. */
static bool settle_map(struct builder *builder, struct node *map)
{
	auto_free struct node **written = take(map->items);
	size_t count = map->count;
	bool ok = true;

	map->count = 0;
	for (size_t i = 0; ok && i + 1 < count; i += 2) {
		struct node *key = written[i];
		size_t first = key->kind == NODE_SCALAR ? find_key(map, key->text) : 0;

		if (key->kind != NODE_SCALAR)
			source_error(builder->source, key->at,
				     "this key is not a word; quote it, or remove it");
		else if (first < map->count)
			source_error(
				builder->source, key->at,
				"key '%s' is repeated; keep either this one or the one on line %u",
				key->text, map->items[first]->at.line);
		else if (strcmp(key->text, "<<") != 0)
			ok = append(map, key) && append(map, written[i + 1]);
	}
	for (size_t i = 0; ok && i + 1 < count; i += 2)
		if (written[i]->kind == NODE_SCALAR && !strcmp(written[i]->text, "<<"))
			ok = merge(builder, map, written[i + 1]);
	return ok;
}

static struct node *read_scalar(struct builder *builder)
{
	const char *text = (const char *)builder->event.data.scalar.value;
	bool plain = builder->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
	bool empty = plain && (!*text || !strcmp(text, "~") || !strcasecmp(text, "null"));
	struct node *node;

	if (strlen(text) != builder->event.data.scalar.length)
		return refuse(builder, "this text holds a NUL; remove it");
	node = make(builder, empty ? NODE_EMPTY : NODE_SCALAR, builder->event.data.scalar.tag);
	if (node && !(node->text = strdup(text)))
		return refuse(builder, "out of memory");
	return node;
}

static struct node *read_alias(struct builder *builder)
{
	for (struct node *node = builder->tree->last_made; node; node = node->made_before)
		if (node->anchor &&
		    !strcmp(node->anchor, (const char *)builder->event.data.alias.anchor))
			return node;
	return refuse(builder, "this alias has no finished anchor before it; define one with &");
}

static struct node *read_node(struct builder *builder, size_t level);

static struct node *read_collection(struct builder *builder, enum node_kind kind, size_t level)
{
	const yaml_event_t *event = &builder->event;
	struct node *node = make(builder, kind,
				 kind == NODE_MAP ? event->data.mapping_start.tag :
						    event->data.sequence_start.tag);

	while (node && advance(builder)) {
		struct node *child;

		if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT)
			return kind == NODE_LIST || settle_map(builder, node) ?
				       node :
				       refuse(builder, "out of memory");
		child = read_node(builder, level + 1);
		if (!child)
			break;
		node->weight += child->weight;
		if (child->height >= node->height)
			node->height = child->height + 1;
		if (node->weight > MOST_NODES || level + node->height > MOST_LEVELS)
			return refuse(builder,
				      "aliases expand the file too far; write the values out");
		if (!append(node, child))
			return refuse(builder, "out of memory");
	}
	return NULL;
}

static struct node *read_node(struct builder *builder, size_t level)
{
	const yaml_event_t *event = &builder->event;
	auto_free char *anchor = NULL;
	struct node *node;

	if (event->type == YAML_ALIAS_EVENT)
		return read_alias(builder);
	if (level >= MOST_LEVELS && event->type != YAML_SCALAR_EVENT)
		return refuse(builder,
			      "the file nests over 16 levels deep; no task needs more than five");
	/* It is the first member of every kind of event that has one. */
	if (event->data.scalar.anchor)
		anchor = strdup((const char *)event->data.scalar.anchor);
	if (event->type == YAML_SCALAR_EVENT)
		node = read_scalar(builder);
	else
		node = read_collection(
			builder, event->type == YAML_MAPPING_START_EVENT ? NODE_MAP : NODE_LIST,
			level);
	if (node)
		node->anchor = take(anchor);
	return node;
}

static struct node *read_stream(struct builder *builder)
{
	struct node *root = NULL;

	while (advance(builder)) {
		struct node *node;

		if (builder->event.type == YAML_STREAM_END_EVENT)
			return root ?: make(builder, NODE_EMPTY, NULL);
		if (builder->event.type != YAML_DOCUMENT_START_EVENT)
			continue;
		node = advance(builder) ? read_node(builder, 0) : NULL;
		if (!node)
			break;
		if (root && node->kind != NODE_EMPTY)
			source_error(
				builder->source, node->at,
				"a second document begins here; put each task in its own file");
		else if (node->kind != NODE_EMPTY)
			root = node;
	}
	return NULL;
}

/* Report tabs that indent, and turn them into spaces so that the rest can still be checked. */
static void replace_tabs(struct source *source)
{
	unsigned int line = 1;

	for (char *at = source->text; *at; line++) {
		size_t indent = strspn(at, " \t");
		const char *tab = memchr(at, '\t', indent);

		if (tab && at[indent] && !strchr("#\n", at[indent]))
			source_error(source, (struct position){ line, tab - at + 1, 1 },
				     "this line is indented with a tab; YAML needs spaces");
		memset(at, ' ', indent);
		at += strcspn(at, "\n");
		at += !!*at;
	}
}

void tree_parse(struct tree *tree, struct source *source)
{
	struct builder builder = { .tree = tree, .source = source };

	replace_tabs(source);
	if (!yaml_parser_initialize(&builder.parser)) {
		source_error(source, (struct position){}, "out of memory");
		return;
	}
	yaml_parser_set_input_string(&builder.parser, (unsigned char *)source->text,
				     strlen(source->text));
	tree->root = read_stream(&builder);
	yaml_event_delete(&builder.event);
	yaml_parser_delete(&builder.parser);
}

void tree_clear(struct tree *tree)
{
	while (tree->last_made) {
		struct node *node = tree->last_made;

		tree->last_made = node->made_before;
		free(node->text);
		free(node->anchor);
		free(node->items);
		free(node);
	}
}
