// SPDX-License-Identifier: MIT
/* What tests/programs/supervise.c opens. It does no floating point, so that it can run online. */
#include <offlet/hyplet.h>

HYP_PARAM(long, left, 0);
HYP_RANGE(left, 0, 1000000);
HYP_PARAM(long, right, 0);
HYP_PARAM(double, gain, 0.5);
HYP_RANGE(gain, -1, 1);
HYP_PARAM(double, any, 0);
HYP_PARAM(long, rows, 0); /* how many to make in all */
HYP_PARAM(long, rows_per_call, 1);
HYP_VALUE(long, seen);
HYP_VALUE(long, torn);
HYP_VALUE(long, set_ns);
HYP_VALUE(long, made);

/* `left` and `right` are always set to the same number. */
long step(long now_ns, long a, long b, long c)
{
	torn += left != right;
	seen = left;
	set_ns = hyp_last_set_ns();
	for (long i = 0; i < rows_per_call && made < rows; i++) {
		made++;
		hyp_emit();
	}
	return 0;
}
