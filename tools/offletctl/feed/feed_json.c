// SPDX-License-Identifier: MIT
#include "feed_json.h"

#include <math.h>

#include "common/report/report.h"
#include "common/util/quantities.h"

/* From here on a double skips whole numbers, so Jansson may have rounded what the file says. */
#define FIRST_INEXACT 0x1p53

static struct feed_line skip_blanks(struct feed_line line, size_t first)
{
	while (first < line.length && (line.text[first] == ' ' || line.text[first] == '\t'))
		first++;
	return (struct feed_line){ .text = line.text + first, .length = line.length - first };
}

/* An array of objects counts too, so that it is refused with the right remedy. */
bool feed_json_begins(struct feed_line line)
{
	line = skip_blanks(line, 0);
	if (line.length && *line.text == '[') {
		line = skip_blanks(line, 1);
		if (!line.length)
			return true;
	}
	return line.length && *line.text == '{';
}

/* Jansson keeps no places. This is the character at which "@key" first stands, or else 1. */
static size_t place_of(struct feed_line line, const char *key)
{
	struct text quoted;
	const char *found;
	size_t place = 1;

	snprintf(quoted.s, sizeof(quoted.s), "\"%s\"", key);
	found = memmem(line.text, line.length, quoted.s, strlen(quoted.s));
	for (const char *at = line.text; found && at < found; at++)
		place += (*at & 0xc0) != 0x80;
	return place;
}

static int refuse_value(const json_t *value, const char *key, const char *complaint)
{
	auto_free char *shown = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));

	return fail(-EINVAL, "%s in column '%s' %s", feed_excerpt(shown ? shown : "").s,
		    feed_excerpt(key).s, complaint);
}

static int read_value(const json_t *value, const char *key, bool is_double, uint64_t *bits)
{
	double real = json_number_value(value);

	if (!json_is_number(value))
		return refuse_value(value, key, "is not a number; give one, with no quotes");
	if (is_double)
		*bits = double_to_bits(real);
	else if (json_is_integer(value))
		*bits = json_integer_value(value);
	else if (real != trunc(real))
		return refuse_value(value, key, "is not whole, as a long must be; round it");
	else if (fabs(real) >= FIRST_INEXACT)
		return refuse_value(
			value, key,
			"is too large to be exact; write a long of that size with no point or exponent");
	else
		*bits = (int64_t)real;
	return 0;
}

static int read_object(json_t *object, const struct hyplet_columns *columns,
		       const struct feed_lines *lines, struct feed_line line, uint64_t *row,
		       uint32_t *unwired)
{
	bool is_given[HYPLET_MAX_VARIABLES] = {};
	const char *key;
	json_t *value;

	json_object_foreach(object, key, value) {
		int column = feed_columns_find(columns, key);
		int err;

		if (column == FEED_NO_COLUMN) {
			*unwired |= feed_columns_unwired_bit(columns, key);
			continue;
		}
		if (is_given[column])
			err = fail(-EINVAL, "the row has the column '%s' twice; remove one",
				   feed_excerpt(key).s);
		else
			err = read_value(value, key, columns->at[column].type == HYPLET_DOUBLE,
					 &row[column]);
		if (err)
			return feed_refuse_at(lines, lines->number, place_of(line, key));
		is_given[column] = true;
	}
	for (size_t column = 0; column < columns->count; column++) {
		if (is_given[column])
			continue;
		set_failure("the row has no column '%s'; the hyplet needs %s",
			    text_plain(columns->at[column].name).s, feed_columns_list(columns).s);
		return feed_refuse_at(lines, lines->number, 1);
	}
	return 1;
}

static const char *remedy_for(const json_error_t *error)
{
	if (json_error_code(error) == json_error_duplicate_key)
		return "remove one";
	if (json_error_code(error) == json_error_numeric_overflow)
		return "scale it down";
	return "write one whole object on each line, with finite numbers, as `jq -c` does";
}

int feed_json_add_line(const struct hyplet_columns *columns, const struct feed_lines *lines,
		       struct feed_line line, uint64_t *row, uint32_t *unwired)
{
	struct feed_line rest = skip_blanks(line, 0);
	auto_json json_t *object = NULL;
	json_error_t error;

	if (!rest.length)
		return 0;
	if (*rest.text == '[') {
		set_failure(
			"this is an array; write one object on each line, as `jq -c '.[]'` does");
		return feed_refuse_at(lines, lines->number, 1 + rest.text - line.text);
	}
	object = json_loadb(line.text, line.length, JSON_REJECT_DUPLICATES, &error);
	if (object)
		return read_object(object, columns, lines, line, row, unwired);
	set_failure("%s; %s", text_plain(error.text).s, remedy_for(&error));
	return feed_refuse_at(lines, lines->number, error.column > 1 ? error.column : 1);
}
