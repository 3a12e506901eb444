/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Doubles for an engine that is compiled with no floating point, and so handles only their bits. */
#ifndef ENGINE_NUMBERS_H
#define ENGINE_NUMBERS_H

#include "include/freestanding.h"
#include "port_types.h"

#define DOUBLE_SIGN (1ULL << 63)
#define DOUBLE_INFINITY (0x7ffULL << 52)
#define DOUBLE_NAN (DOUBLE_INFINITY | 1ULL << 51)
#define KEY_GREATEST ((s64)(DOUBLE_SIGN - 1))

/* An integer that sorts as the double does. Both zeros give 0, and NaNs lie past the infinities. */
static __always_inline s64 double_key(u64 bits)
{
	s64 magnitude = (s64)(bits & ~DOUBLE_SIGN);

	return bits & DOUBLE_SIGN ? -magnitude : magnitude;
}

/* Likewise, and an instruction quicker, but -0.0 lies just below 0.0. */
static __always_inline s64 double_place(u64 bits)
{
	u64 ones_if_negative = (u64)((s64)bits >> 63);

	return (s64)(bits ^ ones_if_negative >> 1);
}

static __always_inline bool double_is_finite(u64 bits)
{
	return (bits & ~DOUBLE_SIGN) < DOUBLE_INFINITY;
}

static __always_inline bool double_is_nan(u64 bits)
{
	return (bits & ~DOUBLE_SIGN) > DOUBLE_INFINITY;
}

/* A port whose compiler has no floating point brings its own of these. */
#ifndef PORT_MAKES_DOUBLES
static __always_inline u64 double_bits(double number)
{
	u64 bits;

	memcpy(&bits, &number, sizeof(bits));
	return bits;
}

static __always_inline u64 double_from_long(s64 value)
{
	return double_bits((double)value);
}

static __always_inline u64 double_from_thousandths(s64 value)
{
	return double_bits((double)value / 1000);
}

static __always_inline double double_of_bits(u64 bits)
{
	double number;

	memcpy(&number, &bits, sizeof(number));
	return number;
}

static __always_inline u64 double_from_scaled(s64 value, u64 scale, u64 offset)
{
	/* A compiler that fused the two steps would round once, and differ from a held core. */
	volatile double product = (double)value * double_of_bits(scale);

	return double_bits(product + double_of_bits(offset));
}

/* The inverse, to the nearest long. A half goes away from zero. */
static __always_inline s64 long_from_scaled(u64 value, u64 scale, u64 offset)
{
	double number = (double_of_bits(value) - double_of_bits(offset)) / double_of_bits(scale);
	s64 whole;

	if (number >= 0x1p63)
		return KEY_GREATEST;
	if (number <= -0x1p63)
		return -KEY_GREATEST - 1;
	whole = (s64)number;
	return whole + (s64)(2 * (number - (double)whole));
}
#endif

#endif
