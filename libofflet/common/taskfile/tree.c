// SPDX-License-Identifier: MIT
/* Builds the tree from libyaml's events. Its own loader has no limits, and doesn't merge maps. */
#include "tree.h"

#include <yaml.h>

#define MOST_LEVELS 16
#define MOST_NODES 4096
#define STANDARD_TAG_PREFIX "tag:yaml.org,2002:"
#define CODE_FENCE "```"

struct builder {
	yaml_parser_t parser;
	yaml_event_t event;
	struct tree *tree;
	struct source *source;
	size_t node_count;
	bool text_is_damaged; /* it had errors before it was parsed */
};

static struct position position_of(yaml_mark_t start, yaml_mark_t end)
{
	struct position at = { .line = start.line + 1, .column = start.column + 1, .length = 1 };

	if (start.line == end.line && end.column > start.column)
		at.length = end.column - start.column;
	return at;
}

static struct position event_position(const struct builder *builder)
{
	return position_of(builder->event.start_mark, builder->event.end_mark);
}

/* @line counts from 0. */
static bool starts_with_code_fence(const char *text, size_t line)
{
	for (; line && *text; text++)
		if (*text == '\n')
			line--;
	return !strncmp(text + strspn(text, " "), CODE_FENCE, strlen(CODE_FENCE));
}

static bool next_event(struct builder *builder)
{
	const yaml_parser_t *parser = &builder->parser;

	yaml_event_delete(&builder->event);
	if (yaml_parser_parse(&builder->parser, &builder->event))
		return true;
	/* After a tab's width was guessed, or the text was cut short, the parser only misleads. */
	if (builder->text_is_damaged)
		return false;
	if (starts_with_code_fence(builder->source->text, parser->problem_mark.line)) {
		source_error(builder->source,
			     position_of(parser->problem_mark, parser->problem_mark),
			     "this is Markdown's code fence, not YAML; remove the lines with ```");
		return false;
	}
	source_error(
		builder->source, position_of(parser->problem_mark, parser->problem_mark),
		"not valid YAML: %s; check the indentation, brackets and quotes up to here, and that a space follows each colon",
		parser->problem ? parser->problem : "out of memory");
	return false;
}

static struct node *refuse(struct builder *builder, const char *message)
{
	source_error(builder->source, event_position(builder), "%s", message);
	return NULL;
}

/* To YAML, "!door.closed" is a tag. Advice to remove the '!' would turn a safe_if upside down. */
static bool looks_like_negation(const char *tag)
{
	return tag[0] == '!' && (!tag[1] || strchr(tag, '.'));
}

static struct node *new_node(struct builder *builder, enum node_kind kind, const yaml_char_t *tag)
{
	struct node *node;

	if (tag && looks_like_negation((const char *)tag))
		return refuse(
			builder,
			"'!' starts a tag in YAML, and a task file has no tags; for a condition that holds at zero, write MEMBER.VALUE == 0");
	if (tag &&
	    strncmp((const char *)tag, STANDARD_TAG_PREFIX, strlen(STANDARD_TAG_PREFIX)) != 0)
		return refuse(builder, "a task file has no tags; remove it, or quote the text");
	if (++builder->node_count > MOST_NODES)
		return refuse(builder,
			      "the file has over 4096 entries; split it into several files");
	node = calloc(1, sizeof(*node));
	if (!node)
		return refuse(builder, "out of memory");
	*node = (struct node){
		.kind = kind,
		.at = event_position(builder),
		.weight = 1,
		.made_before = builder->tree->last_made,
	};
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

/* Where @map holds @key, or NULL. Its value is in the next slot. */
static struct node *const *find_slot(const struct node *map, const char *key)
{
	for (size_t i = 0; map->kind == NODE_MAP && i < map->count; i += 2)
		if (!strcasecmp(map->items[i]->text, key))
			return &map->items[i];
	return NULL;
}

const struct node *node_find(const struct node *map, const char *key)
{
	struct node *const *slot = find_slot(map, key);

	return slot ? slot[1] : NULL;
}

const struct node *node_at_path(const struct node *map, const char *path)
{
	char keys[128], *rest = keys;

	COPY_TEXT(keys, path);
	while (map && rest)
		map = node_find(map, strsep(&rest, "."));
	return map;
}

static bool is_merge_key(const struct node *key)
{
	return key->kind == NODE_SCALAR && !strcmp(key->text, "<<");
}

/* Give @map the keys of @from that it lacks. This and the next two fail only without memory. */
static bool merge(struct builder *builder, struct node *map, const struct node *from)
{
	if (from->kind == NODE_LIST) {
		for (size_t i = 0; i < from->count; i++)
			if (!merge(builder, map, from->items[i]))
				return false;
		return true;
	}
	if (from->kind != NODE_MAP) {
		source_error(builder->source, from->at,
			     "<< merges only maps; give it an alias of one");
		return true;
	}
	for (size_t i = 0; i < from->count; i += 2) {
		if (node_find(map, from->items[i]->text))
			continue;
		if (!append(map, from->items[i]) || !append(map, from->items[i + 1]))
			return false;
	}
	return true;
}

/* A key that is wrong is reported and left out. */
static bool add_pair(struct builder *builder, struct node *map, struct node *key,
		     struct node *value)
{
	struct node *const *earlier;

	if (key->kind != NODE_SCALAR) {
		source_error(builder->source, key->at,
			     "this key is not a word; quote it, or remove it");
		return true;
	}
	earlier = find_slot(map, key->text);
	if (earlier) {
		source_error(builder->source, key->at,
			     "key '%s' is repeated; keep either this one or the one on line %u",
			     key->text, (*earlier)->at.line);
		return true;
	}
	return append(map, key) && append(map, value);
}

/* Turn the items that @map was written with into its keys and values. Its own keys beat merges. */
static bool finish_map(struct builder *builder, struct node *map)
{
	auto_free struct node **written = take(map->items);
	size_t count = map->count;

	map->count = 0;
	for (size_t i = 0; i + 1 < count; i += 2)
		if (!is_merge_key(written[i]) &&
		    !add_pair(builder, map, written[i], written[i + 1]))
			return false;
	for (size_t i = 0; i + 1 < count; i += 2)
		if (is_merge_key(written[i]) && !merge(builder, map, written[i + 1]))
			return false;
	return true;
}

static struct node *read_scalar(struct builder *builder)
{
	const char *text = (const char *)builder->event.data.scalar.value;
	bool plain = builder->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
	bool empty = plain && (!*text || !strcmp(text, "~") || !strcasecmp(text, "null"));
	struct node *node;

	if (strlen(text) != builder->event.data.scalar.length)
		return refuse(builder, "this text holds a NUL; remove it");
	node = new_node(builder, empty ? NODE_EMPTY : NODE_SCALAR, builder->event.data.scalar.tag);
	if (!node)
		return NULL;
	node->text = strdup(text);
	if (!node->text)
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

/* Read a map or a list, from its opening event to its closing one. */
static struct node *read_collection(struct builder *builder, size_t level)
{
	const yaml_event_t *event = &builder->event;
	struct node *node;

	if (event->type == YAML_MAPPING_START_EVENT)
		node = new_node(builder, NODE_MAP, event->data.mapping_start.tag);
	else
		node = new_node(builder, NODE_LIST, event->data.sequence_start.tag);

	while (node && next_event(builder)) {
		struct node *child;

		if (event->type == YAML_SEQUENCE_END_EVENT)
			return node;
		if (event->type == YAML_MAPPING_END_EVENT) {
			if (!finish_map(builder, node))
				return refuse(builder, "out of memory");
			return node;
		}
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
		return refuse(
			builder,
			"the file nests over 16 levels deep; no task file needs more than six");
	/* Scalars, lists and maps all keep their anchor at the same place in the event. */
	if (event->data.scalar.anchor)
		anchor = strdup((const char *)event->data.scalar.anchor);
	if (event->type == YAML_SCALAR_EVENT)
		node = read_scalar(builder);
	else
		node = read_collection(builder, level);
	if (node)
		node->anchor = take(anchor);
	return node;
}

static struct node *read_stream(struct builder *builder)
{
	struct node *root = NULL;

	while (next_event(builder)) {
		struct node *node;

		if (builder->event.type == YAML_STREAM_END_EVENT)
			return root ? root : new_node(builder, NODE_EMPTY, NULL);
		if (builder->event.type != YAML_DOCUMENT_START_EVENT)
			continue;
		if (!next_event(builder))
			break;
		node = read_node(builder, 0);
		if (!node)
			break;
		if (root && node->kind != NODE_EMPTY)
			source_error(
				builder->source, node->at,
				"a second document begins here; put each task in its own file, or list them under 'tasks'");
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

		/* A line that is blank, or only a comment, has no indentation to get wrong. */
		if (tab && at[indent] && !strchr("#\n", at[indent])) {
			struct position where = { .line = line,
						  .column = tab - at + 1,
						  .length = 1 };

			source_error(source, where,
				     "this line is indented with a tab; YAML needs spaces");
		}
		memset(at, ' ', indent);
		at += strcspn(at, "\n");
		if (*at)
			at++;
	}
}

void tree_parse(struct tree *tree, struct source *source)
{
	struct builder builder = { .tree = tree, .source = source };

	replace_tabs(source);
	builder.text_is_damaged = source->error_count;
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
