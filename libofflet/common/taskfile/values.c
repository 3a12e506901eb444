// SPDX-License-Identifier: MIT
/* The kinds of value that keys take. */
#include "reader.h"
#include "common/util/remedy.h"
#include "common/util/text.h"
#include "common/util/quantities.h"

bool value_parsed(struct reader *reader, const struct node *value, int err)
{
	if (!err)
		return true;
	remedy_suggest("see offlet-task(5) for what this key takes");
	reader_error(reader, value->at, "%s", failure());
	return false;
}

/* In {gain: 1,5}, YAML reads a second key, "5", with no value. */
static bool is_stray_decimal(struct reader *reader, const struct node *name,
			     const struct node *value)
{
	if (value->kind != NODE_EMPTY || name->text[0] < '0' || name->text[0] > '9')
		return false;
	reader_error(reader, name->at,
		     "'%s' follows a comma and has no value; write decimals with a point",
		     name->text);
	return true;
}

static bool suits(const struct reader *reader, const struct key *key)
{
	return !key->offlets || !reader->offlet || key->offlets & reader->offlet;
}

static void unknown_key(struct reader *reader, const struct key *keys, const struct node *name,
			const char *what)
{
	struct suggestion nearest = { name->text };
	struct text known = {};

	for (const struct key *key = keys; key->name; key++) {
		if (!suits(reader, key))
			continue;
		suggest(&nearest, key->name);
		text_list_add(&known, key->name);
	}
	if (nearest.best)
		reader_error(reader, name->at, "unknown key '%s'; did you mean '%s'?", name->text,
			     nearest.best);
	else if (strchr(name->text, ':'))
		reader_error(reader, name->at, "unknown key '%s'; put a space after the colon",
			     name->text);
	else
		reader_error(reader, name->at, "unknown key '%s'; %s takes %s", name->text, what,
			     known.s);
}

/* Keys are read in the table's order, so the file's order never matters. */
void read_map(struct reader *reader, const struct key *keys, const struct node *map,
	      const char *what)
{
	if (map->kind != NODE_MAP) {
		reader_error(
			reader, map->at,
			"%s needs keys and values; write 'key: value', with a space after the colon",
			what);
		return;
	}
	for (const struct key *key = keys; key->name; key++) {
		const struct node *value = node_find(map, key->name);

		if (value && suits(reader, key))
			key->read(reader, key, value);
	}
	for (size_t i = 0; i < map->count; i += 2) {
		const struct node *name = map->items[i];
		const struct key *key = keys;

		while (key->name && strcasecmp(key->name, name->text) != 0)
			key++;
		if (key->name && !suits(reader, key))
			reader_error(reader, name->at,
				     "the %s offlet has no '%s'; remove it, or change the type",
				     reader->config->offlet, key->name);
		else if (!key->name && !is_stray_decimal(reader, name, map->items[i + 1]))
			unknown_key(reader, keys, name, what);
	}
}

const char *read_text(struct reader *reader, const struct key *key, const struct node *value)
{
	if (value->kind == NODE_SCALAR && *value->text)
		return value->text;
	if (value->kind == NODE_LIST || value->kind == NODE_MAP)
		reader_error(reader, value->at,
			     "'%s' takes a single value; if this is text, quote it", key->name);
	else
		reader_error(reader, value->at, "'%s' has no value; give it one, or remove it",
			     key->name);
	return NULL;
}

bool read_string(struct reader *reader, const struct key *key, const struct node *value, char *to,
		 size_t size)
{
	const char *text = read_text(reader, key, value);

	if (!text || copy_text(to, size, text))
		return text;
	*to = '\0';
	reader_error(reader, value->at, "'%s' is too long; keep it under %zu bytes", key->name,
		     size);
	return false;
}

bool read_choice(struct reader *reader, const struct key *key, const struct node *value,
		 const char *const *words, __u32 *index)
{
	const char *text = read_text(reader, key, value);
	struct text known = {};

	for (__u32 i = 0; text && words[i]; i++) {
		if (!strcasecmp(text, words[i])) {
			*index = i;
			return true;
		}
		text_list_add(&known, words[i]);
	}
	if (text)
		reader_error(reader, value->at, "'%s' can't be '%s'; use one of %s", key->name,
			     text, known.s);
	return false;
}

bool read_switch(struct reader *reader, const struct key *key, const struct node *value, bool *on)
{
	static const char *const words[] = { "false", "true", "no", "yes", NULL };
	__u32 index;

	if (!read_choice(reader, key, value, words, &index))
		return false;
	*on = index % 2;
	return true;
}

bool read_number(struct reader *reader, const struct key *key, const struct node *value,
		 uint32_t most, __u32 *number)
{
	const char *text = read_text(reader, key, value);
	int64_t integer;

	if (!text || !value_parsed(reader, value, parse_integer(text, &integer)))
		return false;
	if (integer < 0 || integer > most) {
		reader_error(reader, value->at, "'%s' can't be %s; give a number from 0 to %u",
			     key->name, text, most);
		return false;
	}
	*number = integer;
	return true;
}

bool read_time(struct reader *reader, const struct key *key, const struct node *value, __u64 *ns)
{
	const char *text = read_text(reader, key, value);
	uint64_t parsed;

	if (!text || !value_parsed(reader, value, parse_duration(text, &parsed)))
		return false;
	*ns = parsed;
	return true;
}

/* The user's own name for an input, an output or a parameter */
bool read_name(struct reader *reader, const struct node *name, const struct node *value, char *to)
{
	if (is_stray_decimal(reader, name, value))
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
