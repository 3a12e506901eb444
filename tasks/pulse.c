// SPDX-License-Identifier: MIT
/* Measure pulses: a row as each one ends. One that began before the task did is left out. */
#include <offlet/hyplet.h>

HYP_INPUT(signal);
HYP_VALUE(long, width_ns);
HYP_VALUE(long, period_ns); /* from the last pulse's start to this one's; 0 for the first */
HYP_VALUE(long, count);

static long rose_ns = -1, rose_before_ns;

long step(long now_ns, long inputs, long changed, long unused)
{
	if (changed & inputs & signal) {
		rose_before_ns = rose_ns;
		rose_ns = now_ns;
	} else if (changed & signal && rose_ns >= 0) {
		width_ns = now_ns - rose_ns;
		period_ns = count++ ? rose_ns - rose_before_ns : 0;
		hyp_emit();
	}
	return 0;
}
