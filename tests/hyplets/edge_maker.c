// SPDX-License-Identifier: MIT
/* Bursts of pulses, made with timed edges. */
#include <offlet/hyplet.h>

HYP_OUTPUT(out);
HYP_PARAM(long, edges, 2); /* in each cycle */
HYP_PARAM(long, gap_ns, 4000);
HYP_PARAM(long, lead_ns, 20000); /* from the cycle to its first edge */

long burst(long now_ns)
{
	long at_ns = now_ns + lead_ns, active = 0, mask = out, gap = gap_ns;

	for (long left = edges; left > 0; left--, at_ns += gap) {
		active ^= mask;
		hyp_output_at(at_ns, active);
	}
	return 0;
}
