// SPDX-License-Identifier: MIT
/* Measure pulses: a row as each one ends. One that began before the task did is left out. */
#include <offlet/hyplet.h>

HYP_BUDGET(2000);
HYP_INPUT(signal);
HYP_PARAM(long, timeout_ns, 0); /* with no edge for this long, pulses have stopped; 0: automatic */
HYP_VALUE(long, width_ns);
HYP_VALUE(long, period_ns); /* from the last pulse's start to this one's; 0 for the first */
HYP_VALUE(long, count);
HYP_VALUE(long, stopped); /* 1 while the width and the period describe no present signal */

#define AUTOMATIC_PERIODS 3 /* so that one missing pulse is no stop */
#define AUTOMATIC_FIRST_NS 1000000000 /* while there is no period yet */

static long rose_ns = -1, rose_before_ns, edge_ns;

static long longest_silence_ns(void)
{
	if (timeout_ns > 0)
		return timeout_ns;
	if (period_ns)
		return AUTOMATIC_PERIODS * period_ns;
	return AUTOMATIC_FIRST_NS;
}

static void watch_for_silence(long now_ns)
{
	static long seen_timeout_ns;

	if (timeout_ns < 0 && timeout_ns != seen_timeout_ns)
		hyp_print_integers("timeout_ns is negative, and is taken as 0; give 0 or more");
	seen_timeout_ns = timeout_ns;

	if (!count) {
		stopped = 1;
	} else if (!stopped && now_ns - edge_ns > longest_silence_ns()) {
		stopped = 1;
		/* Only on request, since a reader may take every row for a pulse. */
		if (timeout_ns > 0)
			hyp_emit();
	}
}

long step(long now_ns, long inputs, long changed, long unused)
{
	if (!(changed & signal)) {
		watch_for_silence(now_ns);
		return 0;
	}
	edge_ns = now_ns;
	if (inputs & signal) {
		rose_before_ns = rose_ns;
		rose_ns = now_ns;
	} else if (rose_ns >= 0) {
		width_ns = now_ns - rose_ns;
		period_ns = count++ ? rose_ns - rose_before_ns : 0;
		stopped = 0;
		hyp_emit();
	}
	return 0;
}
