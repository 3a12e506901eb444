// SPDX-License-Identifier: MIT
/*
 * Only this file is built with -fsanitize-coverage=trace-pc, so only its blocks are reported. Its
 * helpers are kept out of line, so that addr2line names them when the verifier refuses a path.
 */
#include "dose.h"

#include <errno.h>

/* A real pump would drive a pin. This one counts. */
static long strokes_made;

static __attribute__((noinline)) void make_stroke(void)
{
	strokes_made++;
}

static __attribute__((noinline)) bool is_within_limit(const struct order *order)
{
	return order->dose_ml <= MOST_DOSE_ML;
}

long give_dose(const struct order *order)
{
	long strokes = order->dose_ml * order->strokes_per_ml;

	if (!order->is_approved && !is_within_limit(order))
		return -ERANGE;
	for (long i = 0; i < strokes; i++)
		make_stroke();
	return strokes_made;
}
