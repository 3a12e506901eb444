// SPDX-License-Identifier: MIT
/* Numbers are read as decimal digits and scaled in integers, so that 0.1ms is exactly 100000 ns. */
#include "quantities.h"

#include <ctype.h>
#include <math.h>

/* digits * 10^exponent */
struct decimal {
	uint64_t digits;
	int exponent;
	bool negative;
	char unit[16];
};

struct unit {
	const char *name;
	uint64_t factor;
};

/* Text that is pasted from a data sheet may have a no-break or a thin space before its unit. */
static const char *skip_spaces(const char *text)
{
	static const char *const spaces[] = { " ", "\t", "\u00a0", "\u2009", "\u202f" };

	for (size_t i = 0; i < ARRAY_SIZE(spaces); i++)
		while (!strncmp(text, spaces[i], strlen(spaces[i])))
			text += strlen(spaces[i]);
	return text;
}

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static const char *read_digits(const char *at, struct decimal *number, bool *overflow)
{
	bool point = false;

	for (; is_digit(*at) || (*at == '.' && !point) || (*at == '_' && is_digit(at[1])); at++) {
		point |= *at == '.';
		if (!is_digit(*at))
			continue;
		/* When there is no room for more digits, zeros still fit in the exponent. */
		if (number->digits > (UINT64_MAX - 9) / 10) {
			*overflow |= *at != '0';
			number->exponent += !point;
		} else {
			number->digits = number->digits * 10 + (*at - '0');
			number->exponent -= point;
		}
	}
	return at;
}

static const char *skip_sign(const char *at)
{
	return *at == '-' || *at == '+' ? at + 1 : at;
}

static int read_decimal(const char *text, struct decimal *number)
{
	const char *at = skip_spaces(text);
	bool overflow = false;

	*number = (struct decimal){ .negative = *at == '-' };
	at = skip_sign(at);
	if (!is_digit(*at) && !(*at == '.' && is_digit(at[1])))
		return fail(-EINVAL, "'%s' is not a number", text);
	at = read_digits(at, number, &overflow);
	if ((*at == 'e' || *at == 'E') && is_digit(*skip_sign(at + 1))) {
		char *end;
		long exponent = strtol(at + 1, &end, 10);

		overflow |= exponent < -400 || exponent > 400;
		number->exponent += overflow ? 0 : (int)exponent;
		at = end;
	}
	if (*at == ',')
		return fail(
			-EINVAL,
			"'%s' has a comma; write decimals with a point, and thousands with no separator",
			text);
	if (overflow)
		return fail(-ERANGE, "'%s' has too many digits", text);
	COPY_TEXT(number->unit, skip_spaces(at));
	for (size_t end = strlen(number->unit); end && number->unit[end - 1] == ' ';)
		number->unit[--end] = '\0';
	return 0;
}

/* -ERANGE if the product is too large, and -EDOM if it is not whole. */
static int scale(const struct decimal *number, uint64_t factor, uint64_t *value)
{
	unsigned __int128 product = (unsigned __int128)number->digits * factor;

	for (int i = number->exponent; i < 0; i++, product /= 10)
		if (product % 10)
			return -EDOM;
	for (int i = number->exponent; i > 0 && product <= INT64_MAX; i--)
		product *= 10;
	if (product > INT64_MAX)
		return -ERANGE;
	*value = (uint64_t)product;
	return 0;
}

static const struct unit *find_unit(const struct unit *units, const char *name)
{
	for (; units->name; units++)
		if (!strcasecmp(units->name, name))
			return units;
	return NULL;
}

static int read_quantity(const char *text, const struct unit *units, const char *examples,
			 struct decimal *number, uint64_t *value)
{
	const struct unit *unit;
	int err = read_decimal(text, number);

	if (err)
		return err;
	unit = find_unit(units, number->unit);
	if (!unit && !*number->unit && number->digits)
		return fail(-EINVAL, "'%s' has no unit; write it like %s", text, examples);
	if (!unit && *number->unit)
		return fail(-EINVAL, "'%s' has an unknown unit; write it like %s", text, examples);
	err = scale(number, unit ? unit->factor : 1, value);
	if (err == -EDOM)
		return fail(err, "'%s' is too precise; round it", text);
	if (err)
		return fail(err, "'%s' is too large", text);
	return 0;
}

static int read_amount(const char *text, const struct unit *units, const char *examples,
		       uint64_t *value)
{
	struct decimal number;
	uint64_t amount;
	int err = read_quantity(text, units, examples, &number, &amount);

	if (err)
		return err;
	if (number.negative && amount)
		return fail(-ERANGE, "'%s' is negative; write it like %s", text, examples);
	*value = amount;
	return 0;
}

int parse_duration(const char *text, uint64_t *ns)
{
	static const struct unit units[] = {
		{ "ns", 1 },
		{ "us", 1000 },
		{ "\u00b5s", 1000 },
		{ "\u03bcs", 1000 },
		{ "ms", 1000000 },
		{ "s", NSEC_PER_SEC },
		{ "sec", NSEC_PER_SEC },
		{ "min", 60 * NSEC_PER_SEC },
		{ "h", 3600 * NSEC_PER_SEC },
		{ "d", 86400 * NSEC_PER_SEC },
		{},
	};

	return read_amount(text, units, "500ns, 50us, 10ms, 2s, 5min or 1h", ns);
}

int parse_size(const char *text, uint64_t *bytes)
{
	static const struct unit units[] = {
		{ "KiB", 1 << 10 }, { "MiB", 1 << 20 }, { "GiB", 1 << 30 }, {}
	};

	return read_amount(text, units, "512KiB or 64MiB", bytes);
}

int parse_length(const char *text, uint64_t *um)
{
	static const struct unit units[] = {
		{ "mm", 1000 }, { "cm", 10000 }, { "m", 1000000 }, {}
	};

	return read_amount(text, units, "250mm, 80cm or 4.5m", um);
}

int parse_temperature(const char *text, int64_t *millicelsius)
{
	static const struct unit units[] = {
		{ "C", 1000 }, { "\u00b0C", 1000 }, { "\u2103", 1000 }, {}
	};
	struct decimal number;
	uint64_t size;
	int err = read_quantity(text, units, "20C or -5.5C", &number, &size);

	if (!err)
		*millicelsius = number.negative ? -(int64_t)size : (int64_t)size;
	return err;
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
	while (b) {
		uint64_t rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

int parse_rate(const char *text, uint64_t *ns, uint64_t *divisor)
{
	static const struct unit units[] = { { "", NSEC_PER_SEC },
					     { "Hz", NSEC_PER_SEC },
					     { "kHz", 1000 * NSEC_PER_SEC },
					     { "MHz", 1000000 * NSEC_PER_SEC },
					     {} };
	/* The period in nanoseconds is this, divided by the rate in nanohertz. */
	const uint64_t dividend = NSEC_PER_SEC * NSEC_PER_SEC;
	struct decimal number;
	uint64_t nanohertz;
	int err;

	if (!read_decimal(text, &number) && number.unit[0] == 'm' &&
	    !strcasecmp(number.unit, "mhz"))
		return fail(
			-EINVAL,
			"'%s' could be millihertz or megahertz; write MHz for megahertz, or give Hz",
			text);
	err = read_amount(text, units, "50Hz, 20kHz or 1MHz", &nanohertz);
	if (err)
		return err;
	if (!nanohertz)
		return fail(-ERANGE, "a rate can't be zero; write it like 50Hz, 20kHz or 1MHz");
	*ns = dividend / common_divisor(dividend, nanohertz);
	*divisor = nanohertz / common_divisor(dividend, nanohertz);
	return 0;
}

static int parse_hexadecimal(const char *text, const char *digits, int64_t *value)
{
	char *end;
	uint64_t bits;

	errno = 0;
	bits = strtoull(digits, &end, 16);
	if (errno || *end || !isxdigit((unsigned char)digits[2]))
		return fail(-EINVAL, "'%s' is not a 64-bit hexadecimal number", text);
	*value = (int64_t)(*text == '-' ? -bits : bits);
	return 0;
}

int parse_integer(const char *text, int64_t *value)
{
	const char *digits = skip_sign(text);
	struct decimal number;
	uint64_t size;
	int err;

	if (!strncasecmp(digits, "0x", 2))
		return parse_hexadecimal(text, digits, value);
	if (digits[0] == '0' && is_digit(digits[1]))
		return fail(-EINVAL, "'%s' could be octal or decimal; drop the leading zero", text);
	err = read_decimal(text, &number);
	if (err)
		return err;
	err = *number.unit ? -EDOM : scale(&number, 1, &size);
	if (err == -EDOM)
		return fail(err, "'%s' is not a plain whole number", text);
	/* The least long is the only one whose size is not a long. */
	if (number.negative && number.digits == 1ULL << 63 && number.exponent == 0) {
		*value = INT64_MIN;
		return 0;
	}
	if (err)
		return fail(err, "'%s' is too large for 64 bits", text);
	*value = number.negative ? -(int64_t)size : (int64_t)size;
	return 0;
}

int parse_real(const char *text, double *value)
{
	struct decimal number;
	char plain[64];
	int err = read_decimal(text, &number);

	if (err)
		return err;
	/* With no decimal point in it, no locale can change its meaning. */
	snprintf(plain, sizeof(plain), "%s%jue%d", number.negative ? "-" : "",
		 (uintmax_t)number.digits, number.exponent);
	if (*number.unit || !isfinite(strtod(plain, NULL)))
		return fail(-EINVAL, "'%s' is not a plain, finite number", text);
	*value = strtod(plain, NULL);
	return 0;
}

static struct rounded round_decimal(const struct decimal *number, uint32_t factor)
{
	__int128 size = (__int128)number->digits * factor;
	bool has_fraction = false;

	for (int i = number->exponent; i < 0; i++, size /= 10)
		has_fraction |= size % 10 != 0;
	for (int i = number->exponent; i > 0 && size <= UINT64_MAX; i--)
		size *= 10;
	if (number->negative)
		return (struct rounded){ .down = -size - has_fraction, .up = -size };
	return (struct rounded){ .down = size, .up = size + has_fraction };
}

int parse_rounded(const char *text, uint32_t factor, struct rounded *rounded)
{
	struct decimal number;
	int64_t integer;
	double real;
	int err;

	if (!parse_integer(text, &integer)) {
		rounded->down = rounded->up = (__int128)integer * factor;
		return 0;
	}
	/* This refuses a unit, and a number that no double can hold. */
	err = parse_real(text, &real);
	if (!err)
		err = read_decimal(text, &number);
	if (!err)
		*rounded = round_decimal(&number, factor);
	return err;
}

int parse_word(const char *text, bool is_double, uint64_t *bits)
{
	union {
		int64_t integer;
		double real;
		uint64_t bits;
	} value = {};
	int err;

	if (is_double)
		err = parse_real(text, &value.real);
	else
		err = parse_integer(text, &value.integer);
	if (err)
		return err;
	*bits = value.bits;
	return 0;
}
