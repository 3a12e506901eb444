// SPDX-License-Identifier: MIT
/*
 * One hyplet in four builds, for reload. The second has its variables in another order, with some
 * added and removed. The third needs more of its core. The fourth has a fault.
 */
#include <offlet/hyplet.h>

HYP_OPTIONAL_OUTPUT(out);

#if BUILD == 1
HYP_PARAM(long, gain, 1);
HYP_PARAM(long, offset, 10);
HYP_PARAM(long, limit, 5);
HYP_PARAM(long, old, 5);
HYP_VALUE(long, calls);
HYP_VALUE(long, build);
HYP_VALUE(long, scaled);
HYP_VALUE(long, first_ns); /* of this build's calls */
HYP_VALUE(long, dropped);
#else
HYP_PARAM(long, fresh, 7);
HYP_PARAM(long, limit, 6);
HYP_RANGE(limit, 0, 100);
HYP_PARAM(long, offset, 20);
HYP_PARAM(long, gain, 2);
HYP_VALUE(long, added);
HYP_VALUE(long, first_ns);
HYP_VALUE(long, scaled);
HYP_VALUE(long, build);
HYP_VALUE(long, calls);
#endif

#if BUILD == 3
HYP_BUDGET(3000000);
#else
HYP_BUDGET(20000);
#endif

/* The output turns over in each cycle, so a call that is lost or made twice shows on the pin. */
long step(long now_ns, long inputs, long changed, long is_extra)
{
	static long own_calls;

	if (!own_calls++)
		first_ns = now_ns;
#if BUILD == 1
	dropped = 99;
#elif BUILD == 2
	added = fresh;
#elif BUILD == 3
	/* An extra call only queues an edge that changes nothing. */
	if (is_extra) {
		added++;
		hyp_output_at(now_ns + 1000, calls % 2 ? out : 0);
		return calls % 2 ? out : 0;
	}
	hyp_next(now_ns + offset * 5000);
#else
	*(volatile long *)(8 * own_calls) = 0; /* the fault */
#endif
	calls++;
	build = BUILD;
	scaled = gain * 100;
	hyp_emit();
	return calls % 2 ? out : 0;
}
