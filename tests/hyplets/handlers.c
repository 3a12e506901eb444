// SPDX-License-Identifier: MIT
/* Hyplets for interrupts, built without floating point. */
#include <offlet/hyplet.h>

HYP_PARAM(long, long_call, 2);
HYP_PARAM(long, busy_ns, 0);
HYP_PARAM(long, turns, 0);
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

/* The call with the number `long_call` takes `busy_ns`. */
long linger(long now_ns, long a, long b, long c)
{
	if (calls++ == long_call)
		while (hyp_gettime() - now_ns < busy_ns)
			;
	return 0;
}

/* Every call raises the output, after so many `turns` of a loop that never reads the clock. */
long grind(long now_ns, long a, long b, long c)
{
	calls++;
	for (long left = turns; left; left--)
		__asm__ volatile("");
	return 1;
}

long ask_again(long now_ns, long a, long b, long c)
{
	hyp_next(now_ns + 1000);
	return 0;
}

#ifdef __aarch64__
/* Count the calls in which loads may pass earlier stores. Only some cores can say. */
long store_bypass(long now_ns, long a, long b, long c)
{
	register long ssbs __asm__("x0");

	__asm__ volatile(".word 0xd53b42c0" : "=r"(ssbs)); /* mrs x0, ssbs */
	calls += ssbs != 0;
	return 0;
}
#endif

long toggle_by_calls(long now_ns)
{
	static long level;

	hyp_next(now_ns + 4000);
	level = !level;
	return level;
}

/* Every output of a poller changes in every cycle. Half of them rise as the others fall. */
long toggle_all(long now_ns)
{
	static long active = 0x55555555;

	active ^= 0xffffffff;
	return active;
}
