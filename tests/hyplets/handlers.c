// SPDX-License-Identifier: MIT
/* Hyplets for interrupts, built without floating point. */
#include <offlet/hyplet.h>

HYP_VALUE(long, calls);

long count(long now_ns, long a, long b, long c)
{
	hyp_print("interrupt %ld", ++calls);
	return 1;
}

long nothing(long now_ns, long a, long b, long c)
{
	return 0;
}
