/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One % conversion. A hyplet reads it to collect the arguments, and its process to format them. */
#ifndef SERVICES_CONVERSION_H
#define SERVICES_CONVERSION_H

#include "include/freestanding.h"

/* A width or a precision is a number up to CONVERSION_WIDEST, or one of these two. */
#define CONVERSION_NONE (-1)
#define CONVERSION_STAR (-2) /* an argument gives it */
#define CONVERSION_WIDEST 512

enum conversion_class { TAKES_NOTHING, TAKES_INTEGER, TAKES_DOUBLE, TAKES_STRING, UNSUPPORTED };

struct conversion {
	enum conversion_class class;
	const char *flags;
	int flag_count;
	int width;
	int precision;
	int bits; /* of an integer argument */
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
		if (*count < 0)
			*count = 0;
		*count = *count * 10 + *at - '0';
		if (*count > CONVERSION_WIDEST)
			*count = CONVERSION_WIDEST;
	}
	return at;
}

/* Reads the letters that give an integer's size, as in %hhd and %lld. */
static inline const char *read_length(const char *at, int *bits)
{
	for (*bits = 32; is_one_of(*at, "hljzt"); at++) {
		if (*at != 'h')
			*bits = 64;
		else if (*bits == 16)
			*bits = 8;
		else
			*bits = 16;
	}
	return at;
}

/* With a length, %c and %s would be for wide characters, which are not supported. */
static inline enum conversion_class class_of(char letter, int bits)
{
	if (letter == '%')
		return TAKES_NOTHING;
	if (is_one_of(letter, "diouxXp") || (letter == 'c' && bits == 32))
		return TAKES_INTEGER;
	if (is_one_of(letter, "aAeEfFgG"))
		return TAKES_DOUBLE;
	if (letter == 's' && bits == 32)
		return TAKES_STRING;
	return UNSUPPORTED;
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
	at = read_length(at, &out->bits);

	out->letter = *at;
	if (*at == 'p')
		out->bits = 64;
	out->class = class_of(out->letter, out->bits);
	return *at ? at + 1 : at;
}

#endif
