/* SPDX-License-Identifier: MIT */
/* Users' text, made safe to show; and numbers, made easy to read. */
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include "util.h"

/* Returned by value, so `text_duration(ns).s` can be an argument of printf(). */
struct text {
	char s[1024];
};

/* The length of the UTF-8 character at @text, or 0 if it is malformed. */
size_t text_character(const char *text, uint32_t *code);

/* Write valid UTF-8 in which control characters and stray bytes have become \xNN. */
void text_put(FILE *stream, const char *text, bool keep_newlines);
struct text text_plain(const char *text);

/* Three significant digits and a unit: "850ns", "1.25us", "2s". */
struct text text_duration(double ns);

/* The fewest digits that read back as the same double. */
struct text text_double(double value);

/* Keeps the word nearest to a misspelt one, if any is near enough to suggest. */
struct suggestion {
	const char *typed;
	const char *best;
	size_t distance;
};

void suggest(struct suggestion *suggestion, const char *word);

/* Append to a list such as "a, b, c". */
void text_list_add(struct text *list, const char *word);

#endif
