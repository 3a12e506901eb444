// SPDX-License-Identifier: MIT
/* UTF-8, escapes, short forms of numbers, and suggestions for misspelt words. */
#include "text.h"

#define LONGEST_WORD 64

/* How many bytes a UTF-8 character has that starts with @first, or 0 if none can. */
static size_t length_from_first_byte(unsigned char first)
{
	if (first < 0x80)
		return 1;
	if (first < 0xc0 || first > 0xf4)
		return 0;
	if (first < 0xe0)
		return 2;
	return first < 0xf0 ? 3 : 4;
}

static bool is_surrogate(uint32_t code)
{
	return code >= 0xd800 && code <= 0xdfff;
}

size_t text_character(const char *text, uint32_t *code)
{
	/* A form that is longer than its code needs is malformed. */
	static const uint32_t lowest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	unsigned char first = text[0];
	size_t length = length_from_first_byte(first);

	*code = length == 1 ? first : first & (0x7f >> length);
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text[i] & 0x3f);
	}
	if (*code < lowest[length] || *code > 0x10ffff || is_surrogate(*code))
		return 0;
	return length;
}

/* Controls, the marks that reorder a line, and the non-characters that D-Bus refuses */
static bool is_unsafe(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x202a && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069) || (code >= 0xfdd0 && code <= 0xfdef) ||
	       (code & 0xfffe) == 0xfffe;
}

void text_put(FILE *stream, const char *text, bool keep_newlines)
{
	while (*text) {
		uint32_t code;
		size_t length = text_character(text, &code);

		if (length &&
		    (!is_unsafe(code) || code == '\t' || (keep_newlines && code == '\n'))) {
			fwrite(text, 1, length, stream);
			text += length;
		} else {
			fprintf(stream, "\\x%02x", (unsigned char)*text++);
		}
	}
}

struct text text_plain(const char *text)
{
	auto_free char *whole = NULL;
	struct text plain = {};
	size_t size;
	FILE *stream = open_memstream(&whole, &size);

	if (stream) {
		text_put(stream, text, false);
		if (!fclose(stream))
			COPY_TEXT(plain.s, whole);
	}
	return plain;
}

struct text text_duration(double ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	struct text text;
	size_t unit = 0;

	for (; unit < ARRAY_SIZE(units) - 1 && ns >= 999.5; unit++)
		ns /= 1000;
	snprintf(text.s, sizeof(text.s), ns < 999.5 ? "%.3g%s" : "%.0f%s", ns, units[unit]);
	return text;
}

struct text text_double(double value)
{
	struct text text;

	for (int digits = 15; digits <= 17; digits++) {
		snprintf(text.s, sizeof(text.s), "%.*g", digits, value);
		if (strtod(text.s, NULL) == value)
			break;
	}
	return text;
}

static size_t least(size_t a, size_t b)
{
	return a < b ? a : b;
}

/*
 * How many edits turn one word into the other, whatever their case. Swapping neighbours counts as
 * one. cost[i][j] is the answer for the first i letters of @a and the first j of @b.
 */
static size_t edit_distance(const char *a, const char *b)
{
	size_t rows = strnlen(a, LONGEST_WORD), columns = strnlen(b, LONGEST_WORD);
	size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {};

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			bool differ;

			if (!i || !j) {
				cost[i][j] = i + j;
				continue;
			}
			differ = strncasecmp(&a[i - 1], &b[j - 1], 1) != 0;
			cost[i][j] = least(cost[i - 1][j], cost[i][j - 1]) + 1;
			cost[i][j] = least(cost[i][j], cost[i - 1][j - 1] + differ);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
		}
	}
	return cost[rows][columns];
}

void suggest(struct suggestion *suggestion, const char *word)
{
	size_t edits = edit_distance(suggestion->typed, word);

	/* A word is near enough if about a third of it, or less, has to change. */
	if (edits <= (strlen(word) + 2) / 3 &&
	    (!suggestion->best || edits < suggestion->distance)) {
		suggestion->best = word;
		suggestion->distance = edits;
	}
}

void text_list_add(struct text *list, const char *word)
{
	size_t used = strlen(list->s);

	if (used + 3 < sizeof(list->s) && used)
		used += sprintf(list->s + used, ", ");
	copy_text(list->s + used, sizeof(list->s) - used, word);
}
