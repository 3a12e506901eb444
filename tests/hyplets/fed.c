// SPDX-License-Identifier: MIT
/* Checks that a feed's rows count up from 0. It needs no floating point, so it suits interrupts. */
#include <offlet/hyplet.h>

HYP_OPTIONAL_OUTPUT(out);
HYP_FEED(long, n);
HYP_FEED(long, triple);
HYP_PARAM(long, each_call, 1); /* how many rows it asks for */
HYP_VALUE(long, rows);
HYP_VALUE(long, wrong);
HYP_VALUE(long, span_ns); /* of paced(), from its first row to its latest */

#define PACED_ROW_NS 50000

static int take_and_check(void)
{
	if (!hyp_take())
		return 0;
	wrong += n != rows || triple != 3 * rows;
	rows++;
	return 1;
}

long step(long now_ns, long a, long b, long c)
{
	for (long i = 0; i < each_call && take_and_check(); i++)
		;
	return out;
}

/* Takes 20,000 rows a second by the clock, however many cycles an emulator makes it miss. */
long paced(long now_ns, long a, long b, long c)
{
	static long first_ns;

	if (!rows)
		first_ns = now_ns;
	for (int i = 0; i < 20 && rows * PACED_ROW_NS <= now_ns - first_ns && take_and_check(); i++)
		span_ns = now_ns - first_ns;
	return 0;
}
