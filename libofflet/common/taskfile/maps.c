// SPDX-License-Identifier: MIT
/* Matches the keys of a YAML map with the rows of a table. */
#include <ctype.h>

#include "reader.h"
#include "common/util/text.h"

/* In {gain: 1,5}, YAML reads a second key, "5", with no value. Returns whether @name is one. */
static bool refuse_stray_decimal(struct reader *reader, const struct node *name,
				 const struct node *value)
{
	if (value->kind != NODE_EMPTY || !isdigit((unsigned char)name->text[0]))
		return false;
	reader_error(reader, name->at,
		     "'%s' follows a comma and has no value; write decimals with a point",
		     name->text);
	return true;
}

bool read_name(struct reader *reader, const struct node *name, const struct node *value,
	       char to[HYPLET_WORD_SIZE])
{
	if (refuse_stray_decimal(reader, name, value))
		return false;
	if (*name->text && copy_text(to, HYPLET_WORD_SIZE, name->text) &&
	    !strcmp(text_plain(to).s, to))
		return true;
	reader_error(
		reader, name->at,
		"this name is empty, too long or not printable; use 1 to %d bytes of plain text",
		HYPLET_WORD_SIZE - 1);
	return false;
}

const struct key *key_find(const struct key *keys, const char *name)
{
	for (const struct key *key = keys; key->name; key++)
		if (!strcasecmp(key->name, name))
			return key;
	return NULL;
}

/* Keys are read in the table's order, so the file's order never matters. */
void read_known_keys(struct reader *reader, const struct key *keys, const struct node *map,
		     void *base)
{
	for (const struct key *key = keys; key->name; key++) {
		const struct node *value = node_find(map, key->name);

		if (!value)
			continue;
		if (key->read)
			key->read(reader, key, value, base);
		else
			read_by_type(reader, key, value, base);
	}
}

/* Returns whether @name is a key that belongs at another level of the file. */
static bool refuse_misplaced_key(struct reader *reader, const struct key *keys,
				 const struct node *name)
{
	const char *complaint;

	if (keys == task_keys && !strcasecmp(name->text, "params"))
		complaint =
			"is a key of the hyplet; write it like hyplet: {file: pid, params: {p: 1}}";
	else if (keys == circuit_keys && key_find(task_keys, name->text))
		complaint =
			"is a key of a member, not of the circuit; move it into one of the tasks";
	else if (keys != task_keys || !key_find(circuit_keys, name->text))
		return false;
	else if (!reader->members)
		complaint = "is only for a circuit; put the task under 'tasks', or remove this key";
	else if (!strcasecmp(name->text, "tasks"))
		complaint = "can't be nested; list every member under the file's own 'tasks'";
	else
		complaint =
			"is a key of the circuit, not of a member; move it to the top of the file";
	reader_error(reader, name->at, "'%s' %s", name->text, complaint);
	return true;
}

void refuse_unknown_key(struct reader *reader, const struct key *keys, const struct node *name,
			const struct node *value, const char *what)
{
	struct suggestion nearest = { .typed = name->text };
	struct text known = {};

	if (refuse_stray_decimal(reader, name, value) || refuse_misplaced_key(reader, keys, name))
		return;
	/* The nearest key would be its opposite. */
	if (keys == field_keys && !strcasecmp(name->text, "big_endian")) {
		reader_error(reader, name->at,
			     "a field is big-endian unless it has 'little_endian'; remove '%s'",
			     name->text);
		return;
	}
	if (keys == task_keys && !reader->members)
		suggest(&nearest, "tasks");
	for (const struct key *key = keys; key->name; key++) {
		suggest(&nearest, key->name);
		text_list_add(&known, key->name);
	}
	if (nearest.best)
		reader_error(reader, name->at, "unknown key '%s'; did you mean '%s'?", name->text,
			     nearest.best);
	else if (keys == task_keys && !reader->members && !strcasecmp(name->text, "members"))
		reader_error(reader, name->at,
			     "unknown key '%s'; a circuit's members go under 'tasks'", name->text);
	else if (strchr(name->text, ':'))
		reader_error(reader, name->at, "unknown key '%s'; put a space after the colon",
			     name->text);
	else
		reader_error(reader, name->at, "unknown key '%s'; %s takes %s", name->text, what,
			     known.s);
}

void read_map(struct reader *reader, const struct key *keys, const struct node *map,
	      const char *what, void *base)
{
	if (map->kind != NODE_MAP) {
		reader_error(
			reader, map->at,
			"%s needs keys and values; write 'key: value', with a space after the colon",
			what);
		return;
	}
	read_known_keys(reader, keys, map, base);
	for (size_t i = 0; i < map->count; i += 2)
		if (!key_find(keys, map->items[i]->text))
			refuse_unknown_key(reader, keys, map->items[i], map->items[i + 1], what);
}

static void check_required_keys(struct reader *reader, const struct key *parent,
				const struct node *map)
{
	for (const struct key *key = parent->keys; key->name; key++) {
		if (!key->required || node_find(map, key->name))
			continue;
		if (parent->if_incomplete) {
			reader_error(reader, map->at, "%s", parent->if_incomplete);
			return;
		}
		reader_error(reader, map->at, "the %s has no '%s'; add one", parent->name,
			     key->name);
	}
}

void read_section(struct reader *reader, const struct key *key, const struct node *value,
		  void *base)
{
	char what[HYPLET_NAME_SIZE];

	if (key->if_incomplete && key->type == KEY_MAP && value->kind == NODE_LIST) {
		reader_error(reader, value->at, "%s", key->if_incomplete);
		return;
	}
	if (key->type == KEY_SECTION && value->kind != NODE_MAP) {
		struct key first = key->keys[0];

		/* A message must name the key that the user wrote. */
		first.name = key->name;
		read_by_type(reader, &first, value, base);
		return;
	}
	snprintf(what, sizeof(what), key->type == KEY_MAP ? "'%s'" : "%s", key->name);
	read_map(reader, key->keys, value, what, base);
	if (value->kind == NODE_MAP)
		check_required_keys(reader, key, value);
}
