// SPDX-License-Identifier: MIT
/* Somewhere to plug in each kind of wire. The call itself costs the same whatever is wired. */
#include <offlet/hyplet.h>

HYP_PARAM(double, plain, 0);
HYP_PARAM(double, second, 0);
HYP_PARAM(double, third, 0);
HYP_PARAM(double, ranged, 0);
HYP_RANGE(ranged, -1e6, 1e6);
HYP_VALUE(long, whole);
HYP_VALUE(double, real);
HYP_VALUE(double, second_real);
HYP_VALUE(double, third_real);

long step(long now_ns, long a, long b, long c)
{
	whole = -12345;
	real = second_real = third_real = 0.5;
	return 0;
}
