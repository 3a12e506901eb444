/* SPDX-License-Identifier: MIT */
/* One % conversion. A hyplet reads it to collect the arguments, and its process to format them. */
#ifndef HYPLET_CONVERSION_H
#define HYPLET_CONVERSION_H

#include <stdbool.h>

#define CONVERSION_NONE (-1)
#define CONVERSION_STAR (-2)
#define CONVERSION_WIDEST 512

enum conversion_class { TAKES_NOTHING, TAKES_INTEGER, TAKES_DOUBLE, TAKES_STRING, UNSUPPORTED };

struct conversion {
	enum conversion_class class;
	const char *flags;
	int flag_count;
	int width;
	int precision;
	int bits;
	char letter;
};

static inline bool is_one_of(char c, const char *set)
{
	while (*set && *set != c)
		set++;
	return *set;
}

static inline const char *read_count(const char *at, int *count)
{
	if (*at == '*') {
		*count = CONVERSION_STAR;
		return at + 1;
	}
	for (; *at >= '0' && *at <= '9'; at++) {
		*count = (*count > 0 ? *count * 10 : 0) + *at - '0';
		if (*count > CONVERSION_WIDEST)
			*count = CONVERSION_WIDEST;
	}
	return at;
}

/* @at follows the percent sign. Returns what follows the conversion. */
static inline const char *read_conversion(const char *at, struct conversion *out)
{
	out->flags = at;
	while (is_one_of(*at, "-+ #0"))
		at++;
	out->flag_count = (int)(at - out->flags);
	out->width = out->precision = CONVERSION_NONE;
	at = read_count(at, &out->width);
	if (*at == '.') {
		out->precision = 0;
		at = read_count(at + 1, &out->precision);
	}
	for (out->bits = 32; is_one_of(*at, "hljzt"); at++)
		out->bits = *at != 'h' ? 64 : out->bits == 16 ? 8 : 16;

	out->letter = *at;
	if (*at == 'p')
		out->bits = 64;
	if (*at == '%')
		out->class = TAKES_NOTHING;
	else if (is_one_of(*at, "diouxXp") || (*at == 'c' && out->bits == 32))
		out->class = TAKES_INTEGER;
	else if (is_one_of(*at, "aAeEfFgG"))
		out->class = TAKES_DOUBLE;
	else
		out->class = *at == 's' && out->bits == 32 ? TAKES_STRING : UNSUPPORTED;
	return *at ? at + 1 : at;
}

#endif
