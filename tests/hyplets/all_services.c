// SPDX-License-Identifier: MIT
/*
 * A pulse in each period, by way of every declaration and service of the first release. The tests
 * build it from tests/frozen, so it may use nothing newer.
 */
#include <offlet/hyplet.h>

HYP_INPUT(in);
HYP_OUTPUT(out);
HYP_PARAM(long, width_ns, 1000000);
HYP_PARAM(double, gain, 1.5);
HYP_VALUE(long, pulses);
HYP_VALUE(long, input);
HYP_VALUE(long, clock_ns);
HYP_VALUE(long, set_ns);
HYP_VALUE(double, scaled);

long step(long now_ns, long inputs, long changed, long is_extra);

long step(long now_ns, long inputs, long changed, long is_extra)
{
	static long told_width_ns;

	if (is_extra)
		return 0;
	if (!pulses)
		hyp_print("gain %.2f", gain);
	if (width_ns != told_width_ns)
		hyp_print_integers("width %ld", width_ns);
	told_width_ns = width_ns;
	pulses++;
	input = (inputs & in) != 0;
	clock_ns = hyp_gettime();
	set_ns = hyp_last_set_ns();
	scaled = gain * (double)pulses;
	hyp_emit();
	hyp_wake();
	hyp_next(now_ns + width_ns);
	return out;
}
