// SPDX-License-Identifier: MIT
#include "condition_range.h"

#include <math.h>

#include "common/util/quantities.h"

/* A sonar's out_of_range counts as INT64_MAX, which must be beyond any number in a condition. */
#define FARTHEST_COLUMN (INT64_MAX - 1)

static void integer_range(enum task_comparison comparison, struct rounded number,
			  struct hyplet_link *link)
{
	__int128 least = INT64_MIN, most = INT64_MAX;

	switch (comparison) {
	case TASK_LESS:
		most = number.up - 1;
		break;
	case TASK_LESS_OR_EQUAL:
		most = number.down;
		break;
	case TASK_GREATER:
		least = number.down + 1;
		break;
	case TASK_GREATER_OR_EQUAL:
		least = number.up;
		break;
	case TASK_EQUAL:
	case TASK_NOT_EQUAL:
		least = number.up;
		most = number.down;
		break;
	}
	if (least < INT64_MIN)
		least = INT64_MIN;
	if (most > INT64_MAX)
		most = INT64_MAX;
	/* No value is inside an empty range, just as none is outside the full one. */
	if (least > most) {
		least = INT64_MIN;
		most = INT64_MAX;
		link->is_negated = !link->is_negated;
	}
	link->least = (uint64_t)least;
	link->most = (uint64_t)most;
}

static void double_range(enum task_comparison comparison, double number, struct hyplet_link *link)
{
	double least = -INFINITY, most = INFINITY;

	switch (comparison) {
	case TASK_LESS:
		most = nextafter(number, -INFINITY);
		break;
	case TASK_LESS_OR_EQUAL:
		most = number;
		break;
	case TASK_GREATER:
		least = nextafter(number, INFINITY);
		break;
	case TASK_GREATER_OR_EQUAL:
		least = number;
		break;
	case TASK_EQUAL:
	case TASK_NOT_EQUAL:
		least = most = number;
		break;
	}
	link->least = double_to_bits(least);
	link->most = double_to_bits(most);
}

int condition_range(const struct task_link *written, enum hyplet_type type,
		    struct hyplet_link *link)
{
	struct rounded number;
	double real;
	int err = parse_rounded(written->number, type == HYPLET_THOUSANDTHS ? 1000 : 1, &number);

	if (err)
		return err;
	link->is_negated = written->comparison == TASK_NOT_EQUAL;
	if (type == HYPLET_DOUBLE) {
		/* Only a hexadecimal number is no real, and that is whole. */
		if (parse_real(written->number, &real))
			real = (double)number.down;
		double_range(written->comparison, real, link);
		return 0;
	}
	if (link->is_column && number.up > FARTHEST_COLUMN)
		number.down = number.up = FARTHEST_COLUMN;
	integer_range(written->comparison, number, link);
	return 0;
}
