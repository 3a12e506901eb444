// SPDX-License-Identifier: MIT
/* It raises its output for ten cycles, and then its assert() fails. */
#include <assert.h>
#include <offlet/hyplet.h>

HYP_VALUE(long, calls);

long step(long now_ns, long a, long b, long c)
{
	assert(calls < 10);
	calls++;
	return 1;
}
