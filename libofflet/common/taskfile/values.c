// SPDX-License-Identifier: MIT
/* One reader for each type of key. */
#include "reader.h"
#include "common/util/quantities.h"
#include "common/util/remedy.h"
#include "common/util/text.h"

bool value_parsed(struct reader *reader, const struct node *value, int err)
{
	if (!err)
		return true;
	if (reader->task)
		remedy_suggest("see offlet-task(5) for what this key takes");
	else
		remedy_suggest("see offlet-partition(5) for what this key takes");
	reader_error(reader, value->at, "%s", failure());
	return false;
}

bool is_keyword(const struct key *key, const struct node *value)
{
	return key->keyword && value->kind == NODE_SCALAR && !strcasecmp(value->text, key->keyword);
}

const char *read_text(struct reader *reader, const char *name, const struct node *value)
{
	if (value->kind == NODE_SCALAR && *value->text)
		return value->text;
	if (value->kind == NODE_LIST || value->kind == NODE_MAP)
		reader_error(reader, value->at,
			     "'%s' takes a single value; if this is text, quote it", name);
	else
		reader_error(reader, value->at, "'%s' has no value; give it one, or remove it",
			     name);
	return NULL;
}

bool read_string(struct reader *reader, const char *name, const struct node *value, char *to,
		 size_t size)
{
	const char *text = read_text(reader, name, value);

	if (!text)
		return false;
	if (copy_text(to, size, text))
		return true;
	*to = '\0';
	reader_error(reader, value->at, "'%s' is too long; keep it under %zu bytes", name, size);
	return false;
}

/* Returns the index of @value among @choices, or -1. */
static int read_choice(struct reader *reader, const char *name, const struct node *value,
		       const char *const *choices)
{
	const char *text = read_text(reader, name, value);
	struct text known = {};

	if (!text)
		return -1;
	for (int i = 0; choices[i]; i++) {
		if (!strcasecmp(text, choices[i]))
			return i;
		text_list_add(&known, choices[i]);
	}
	reader_error(reader, value->at, "'%s' can't be '%s'; use one of %s", name, text, known.s);
	return -1;
}

/* No quantity is over INT64_MAX, so the unsigned ones fit in @number too. */
static int parse_number(enum key_type type, const char *text, int64_t *number)
{
	switch (type) {
	case KEY_DURATION:
		return parse_duration(text, (uint64_t *)number);
	case KEY_LENGTH:
		return parse_length(text, (uint64_t *)number);
	case KEY_SIZE:
		return parse_size(text, (uint64_t *)number);
	case KEY_TEMPERATURE:
		return parse_temperature(text, number);
	default:
		return parse_integer(text, number);
	}
}

/* One end of a key's range, as a task file would write it */
static struct text limit_text(enum key_type type, __s64 limit)
{
	double number = (double)limit;
	struct text text;

	if (type == KEY_DURATION)
		return text_duration(number);
	if (type == KEY_LENGTH)
		snprintf(text.s, sizeof(text.s), "%.15gmm", number / 1000);
	else if (type == KEY_TEMPERATURE)
		snprintf(text.s, sizeof(text.s), "%.15gC", number / 1000);
	else
		snprintf(text.s, sizeof(text.s), "%.15gKiB", number / 1024);
	return text;
}

static void refuse_number(struct reader *reader, const struct key *key, const struct node *value)
{
	if (key->out_of_range)
		reader_error(reader, value->at, key->out_of_range, value->text);
	else if (key->type == KEY_INTEGER)
		reader_error(reader, value->at, "'%s' can't be %s; give a number from %jd to %jd",
			     key->name, value->text, (intmax_t)key->least, (intmax_t)key->most);
	else if (!key->least && key->type != KEY_TEMPERATURE)
		reader_error(reader, value->at, "%s %s is out of range; give one up to %s",
			     key->name, value->text, limit_text(key->type, key->most).s);
	else
		reader_error(reader, value->at, "%s %s is out of range; give one from %s to %s",
			     key->name, value->text, limit_text(key->type, key->least).s,
			     limit_text(key->type, key->most).s);
}

bool read_number(struct reader *reader, const struct key *key, const struct node *value,
		 __s64 *number)
{
	const char *text = read_text(reader, key->name, value);
	int64_t parsed;

	if (!text || !value_parsed(reader, value, parse_number(key->type, text, &parsed)))
		return false;
	if (key_has_range(key) && (parsed < key->least || parsed > key->most)) {
		refuse_number(reader, key, value);
		return false;
	}
	*number = parsed;
	return true;
}

/* A number's field is a bool, or has 16, 32 or 64 bits. */
static void store_number(const struct key *key, void *field, __s64 number)
{
	if (key->field.size == sizeof(bool))
		*(bool *)field = number;
	else if (key->field.size == sizeof(__u16))
		*(__u16 *)field = (__u16)number;
	else if (key->field.size == sizeof(__u32))
		*(__u32 *)field = (__u32)number;
	else
		*(__s64 *)field = number;
}

static void read_boolean(struct reader *reader, const struct key *key, const struct node *value,
			 void *field)
{
	enum { WORD_FALSE, WORD_TRUE, WORD_NO, WORD_YES };
	static const char *const words[] = { "false", "true", "no", "yes", NULL };
	int word = read_choice(reader, key->name, value, words);
	bool on = word == WORD_TRUE || word == WORD_YES;

	if (word < 0)
		return;
	if (!key->flag)
		store_number(key, field, on);
	else if (on)
		*(__u32 *)field |= key->flag;
}

static void read_integer_list(struct reader *reader, const struct key *key,
			      const struct node *value, __s64 *integers)
{
	size_t room = key->field.size / sizeof(*integers);

	if (value->kind != NODE_LIST || value->count > room) {
		reader_error(reader, value->at,
			     "'%s' is a list of up to %zu integers; write it like [20, 1]",
			     key->name, room);
		return;
	}
	for (size_t i = 0; i < value->count; i++)
		read_number(reader, key, value->items[i], &integers[i]);
}

void read_by_type(struct reader *reader, const struct key *key, const struct node *value,
		  void *base)
{
	void *field = (char *)base + key->field.offset;
	__s64 number;

	if (is_keyword(key, value))
		return;
	switch (key->type) {
	case KEY_TEXT:
	case KEY_LINE_NAME:
		read_string(reader, key->name, value, field, key->field.size);
		break;
	case KEY_CHOICE:
		number = read_choice(reader, key->name, value, key->choices);
		if (number >= 0)
			store_number(key, field, number);
		break;
	case KEY_BOOLEAN:
		read_boolean(reader, key, value, field);
		break;
	case KEY_INTEGER:
	case KEY_DURATION:
	case KEY_LENGTH:
	case KEY_TEMPERATURE:
	case KEY_SIZE:
		if (read_number(reader, key, value, &number))
			store_number(key, field, number);
		break;
	case KEY_INTEGER_LIST:
		read_integer_list(reader, key, value, field);
		break;
	case KEY_MAP:
	case KEY_SECTION:
		read_section(reader, key, value, base);
		break;
	case KEY_LINE:
		read_offlet_line(reader, key, value);
		break;
	case KEY_NAMED_LINES:
		read_named_lines(reader, key, value);
		break;
	case KEY_RATE:
	case KEY_REAL:
	case KEY_BYTES:
	case KEY_BYTE_LISTS:
	case KEY_NAMED_MAPS:
	case KEY_LINK:
	case KEY_PARAMS:
	case KEY_OFFLET:
	case KEY_TEXT_LIST:
	case KEY_PATH_LIST:
		key->read(reader, key, value, base);
		break;
	case KEY_MEMBERS:
		break;
	}
}
