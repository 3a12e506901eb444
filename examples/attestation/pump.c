// SPDX-License-Identifier: MIT
/* The measured program: a dosing pump's command line. */
#include <err.h>
#include <offlet/offlet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dose.h"
#include "hook.h"

#define USAGE "usage: pump MILLILITRES [approved 1 | strokes-per-ml N | lose-call N]"
#define STROKES_PER_ML 4
#define MOST_NUMBER 10000

static long parse_number(const char *text)
{
	char *end;
	long number = strtol(text, &end, 10);

	if (end == text || *end || number < 0 || number > MOST_NUMBER)
		errx(2, "can't use '%s'; give a whole number from 0 to %d", text, MOST_NUMBER);
	return number;
}

/*
 * A deliberate hole, which no real program should have. It does what an overflow of a buffer might,
 * so that attacks can be shown on the very file whose good runs were learnt. This file isn't
 * instrumented, so the verifier sees only what an attack does to give_dose().
 */
static void attack(struct order *order, const char *target, long value)
{
	if (!strcmp(target, "approved"))
		order->is_approved = value;
	else if (!strcmp(target, "strokes-per-ml"))
		order->strokes_per_ml = value;
	else if (!strcmp(target, "lose-call"))
		path_lose_call(value);
	else
		errx(2, "there is no attack '%s'; " USAGE, target);
}

int main(int argc, char **argv)
{
	struct order order = { .strokes_per_ml = STROKES_PER_ML };
	long strokes;

	if (argc != 2 && argc != 4)
		errx(2, USAGE);
	order.dose_ml = parse_number(argv[1]);
	if (argc == 4)
		attack(&order, argv[2], parse_number(argv[3]));

	if (path_begin())
		errx(2, "%s", hyp_error());
	strokes = give_dose(&order);
	path_end();

	if (strokes < 0)
		errx(1, "%ld ml is over the limit; ask for %d or less", order.dose_ml,
		     MOST_DOSE_ML);
	printf("%ld strokes\n", strokes);
	return 0;
}
