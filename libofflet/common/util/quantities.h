/* SPDX-License-Identifier: MIT */
/* Numbers with units, as people type them. They are read exactly, or refused with a failure(). */
#ifndef UTIL_QUANTITIES_H
#define UTIL_QUANTITIES_H

#include "util.h"

int parse_integer(const char *text, int64_t *value);
int parse_real(const char *text, double *value);
int parse_duration(const char *text, uint64_t *ns);
int parse_size(const char *text, uint64_t *bytes);
int parse_length(const char *text, uint64_t *um);
int parse_temperature(const char *text, int64_t *millicelsius);

/* Gives the period, as the fraction @ns / @divisor in its lowest terms. */
int parse_rate(const char *text, uint64_t *ns, uint64_t *divisor);

/* The whole numbers on either side of a number. They are equal if it is whole. */
struct rounded {
	__int128 down, up;
};

/* Rounds @text times @factor. Past 2^64, which no 64-bit value reaches, the result is not exact. */
int parse_rounded(const char *text, uint32_t factor, struct rounded *rounded);

/* For a parameter: @text as a long or a double, in a word. */
int parse_word(const char *text, bool is_double, uint64_t *bits);

static inline uint64_t double_to_bits(double real)
{
	uint64_t bits;

	memcpy(&bits, &real, sizeof(bits));
	return bits;
}

static inline double bits_to_double(uint64_t bits)
{
	double real;

	memcpy(&real, &bits, sizeof(real));
	return real;
}

#endif
