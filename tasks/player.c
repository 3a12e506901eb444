// SPDX-License-Identifier: MIT
/* Plays a feed, one row in each cycle. With no row to play, the output stays as it is. */
#include <offlet/hyplet.h>

HYP_BUDGET(2000);
HYP_FEED(double, value);
HYP_VALUE(double, out);

long step(long now_ns, long a, long b, long c)
{
	if (hyp_take()) {
		out = value;
		hyp_emit();
	}
	return 0;
}
