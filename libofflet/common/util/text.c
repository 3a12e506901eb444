// SPDX-License-Identifier: MIT
#include "text.h"

#define LONGEST_WORD 64

size_t text_character(const char *text, uint32_t *code)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	unsigned char first = text[0];
	size_t length = first < 0x80 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;

	*code = length == 1 ? first : first & (0x7f >> length);
	if (first >= 0x80 && (first < 0xc0 || first > 0xf4))
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text[i] & 0x3f);
	}
	return *code < least[length] || *code > 0x10ffff || *code >> 11 == 0x1b ? 0 : length;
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

/* Edits between two words, whatever their case. Swapping neighbours counts as one. */
static size_t distance(const char *a, const char *b)
{
	size_t rows = strnlen(a, LONGEST_WORD), columns = strnlen(b, LONGEST_WORD);
	size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {};

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			if (!i || !j) {
				cost[i][j] = i + j;
				continue;
			}
			cost[i][j] =
				least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
				      cost[i - 1][j - 1] + !!strncasecmp(&a[i - 1], &b[j - 1], 1));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
		}
	}
	return cost[rows][columns];
}

void suggest(struct suggestion *suggestion, const char *word)
{
	size_t edits = distance(suggestion->typed, word);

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
