// SPDX-License-Identifier: MIT
/* Takes its feed quickly, and checks that row N is N and N / 2. */
#include <offlet/hyplet.h>

HYP_FEED(long, number);
HYP_FEED(double, half);
HYP_PARAM(long, rows_per_call, 0);
HYP_VALUE(long, taken);
HYP_VALUE(long, wrong);

long step(long now_ns, long a, long b, long c)
{
	for (long i = 0; i < rows_per_call && hyp_take(); i++)
		wrong += number != taken++ || half != (double)number / 2;
	return 0;
}
