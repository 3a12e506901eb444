// SPDX-License-Identifier: MIT
#include "feed_number.h"

#include <math.h>

#include "common/util/quantities.h"
#include "feed_lines.h"

/* Room for any double that printf's %f has written */
#define NUMBER_SIZE 400
#define MINUS_SIGN "\u2212"

/* The parts of a text such as -12,50e3 */
struct shape {
	bool is_negative;
	const char *digits; /* what follows the sign */
	size_t before, after; /* how many digits there are on each side of the mark */
	char mark; /* '.', ',' or 0 */
	bool has_exponent;
};

static size_t count_digits(const char *text)
{
	size_t count = 0;

	while (text[count] >= '0' && text[count] <= '9')
		count++;
	return count;
}

/* Returns whether all of @text is a number. */
static bool read_shape(const char *text, struct shape *shape)
{
	*shape = (struct shape){ .is_negative = *text == '-' };
	if (*text == '-' || *text == '+') {
		text++;
	} else if (*text == *MINUS_SIGN && !strncmp(text, MINUS_SIGN, strlen(MINUS_SIGN))) {
		shape->is_negative = true;
		text += strlen(MINUS_SIGN);
	}
	shape->digits = text;
	shape->before = count_digits(text);
	text += shape->before;
	if (*text == '.' || *text == ',') {
		shape->mark = *text++;
		shape->after = count_digits(text);
		text += shape->after;
	}
	if (*text == 'e' || *text == 'E') {
		shape->has_exponent = true;
		text += text[1] == '-' || text[1] == '+' ? 2 : 1;
		if (!count_digits(text))
			return false;
		text += count_digits(text);
	}
	/* In a file of one column, "5," and ",5" are rows with an empty cell too many. */
	if (shape->mark == ',' && (!shape->before || !shape->after))
		return false;
	return !*text && (shape->before || shape->after);
}

static bool could_be_thousands(const struct shape *shape)
{
	return shape->before >= 1 && shape->before <= 3 && *shape->digits != '0' &&
	       shape->after == 3 && !shape->has_exponent;
}

bool feed_number_is_ambiguous(const char *text)
{
	struct shape shape;

	return read_shape(text, &shape) && could_be_thousands(&shape);
}

static void learn(struct decimal_marks *marks, const struct shape *shape)
{
	if (could_be_thousands(shape))
		return;
	marks->has_point |= shape->mark == '.';
	marks->has_comma |= shape->mark == ',';
}

void feed_number_learn(struct decimal_marks *marks, const char *text)
{
	struct shape shape;

	if (read_shape(text, &shape))
		learn(marks, &shape);
}

/* For a number that could be thousands. A point has the benefit of the doubt, and a comma not. */
static bool has_decimal_mark(const struct decimal_marks *marks, const struct shape *shape,
			     bool is_double)
{
	if (shape->mark == ',')
		return marks->has_comma && !marks->has_point;
	if (marks->has_comma)
		return false;
	/* Those who write a long as 1.000 between semicolons mostly mean a thousand. */
	return marks->has_point || is_double || !marks->has_semicolons;
}

/* Such as 1,000,000 or 1.000,5 or 1 000 or 1'000 */
static bool has_groups_of_digits(const char *text)
{
	if (*text == '-' || *text == '+')
		text++;
	if (!count_digits(text) || count_digits(text) > 3)
		return false;
	text += count_digits(text);
	text += strspn(text, ".,' \u00a0\u202f\u2019");
	return count_digits(text) == 3 && !text[strspn(text, "0123456789.,' \u00a0\u202f\u2019")];
}

static int refuse_text(const char *text, const char *column)
{
	if (!*text)
		return fail(-EINVAL, "column '%s' is empty; give it a number in every row", column);
	if (has_groups_of_digits(text))
		return fail(
			-EINVAL,
			"'%s' in column '%s' has a separator of thousands; save the numbers without one",
			feed_excerpt(text).s, column);
	return fail(-EINVAL,
		    "'%s' in column '%s' is not a number; give a plain, finite one, with no unit",
		    feed_excerpt(text).s, column);
}

/* A spreadsheet's 5.0 and 1E+06 are whole. No double comes in between, which would round. */
static int read_long(const char *plain, const struct shape *shape, int64_t *value)
{
	struct rounded rounded;

	if (!shape->mark && !shape->has_exponent) {
		errno = 0;
		*value = strtoll(plain, NULL, 10);
		return errno ? -ERANGE : 0;
	}
	/* It fails where there are more digits than any long has. */
	if (parse_rounded(plain, 1, &rounded))
		return fabs(strtod(plain, NULL)) >= 0x1p63 ? -ERANGE : -EDOM;
	if (rounded.down < INT64_MIN || rounded.up > INT64_MAX)
		return -ERANGE;
	*value = (int64_t)rounded.down;
	return rounded.down == rounded.up ? 0 : -EDOM;
}

/* -ERANGE if it is too large, and -EDOM if it is a fraction for a long */
static int convert(const struct shape *shape, bool is_double, uint64_t *bits)
{
	char plain[1 + NUMBER_SIZE];
	double real;

	plain[0] = shape->is_negative ? '-' : '+';
	memcpy(plain + 1, shape->digits, strlen(shape->digits) + 1);
	if (shape->mark)
		plain[1 + shape->before] = '.';
	if (!is_double)
		return read_long(plain, shape, (int64_t *)bits);
	/* offletctl stays in the C locale. */
	real = strtod(plain, NULL);
	*bits = double_to_bits(real);
	return isfinite(real) ? 0 : -ERANGE;
}

int feed_number_read(struct decimal_marks *marks, const char *text, const char *column,
		     bool is_double, uint64_t *bits)
{
	struct shape shape;
	int err;

	if (!read_shape(text, &shape))
		return refuse_text(text, column);
	if (strlen(text) >= NUMBER_SIZE)
		return fail(-EINVAL, "'%s' in column '%s' has too many digits; round it",
			    feed_excerpt(text).s, column);
	if (could_be_thousands(&shape) && !has_decimal_mark(marks, &shape, is_double))
		return fail(
			-EINVAL,
			"the %s of '%s' in column '%s' could mark decimals or thousands; write decimals with a point and thousands with no separator, throughout the file",
			shape.mark == ',' ? "comma" : "point", text, column);
	learn(marks, &shape);
	err = convert(&shape, is_double, bits);
	if (err == -EDOM)
		return fail(-EINVAL,
			    "'%s' in column '%s' is not whole, as a long must be; round it",
			    feed_excerpt(text).s, column);
	if (err)
		return fail(-EINVAL, "'%s' in column '%s' is too large for a %s; scale it down",
			    feed_excerpt(text).s, column, is_double ? "double" : "long");
	return 0;
}
