// SPDX-License-Identifier: MIT
/* One pulse in each of the task's periods: PWM, or a servo's signal. */
#include <offlet/hyplet.h>

HYP_OUTPUT(out);
HYP_PARAM(long, width_ns, 0); /* 0 is off, and a period or more is fully on */
HYP_PARAM(long, timeout_ns, 0); /* if not 0: go off when `set` has been silent for this long */
HYP_VALUE(long, pulses);

long step(long now_ns, long inputs, long changed, long is_extra)
{
	if (is_extra || width_ns <= 0 ||
	    (timeout_ns > 0 && now_ns - hyp_last_set_ns() > timeout_ns))
		return 0;
	pulses++;
	if (width_ns < 3600000000000)
		hyp_next(now_ns + width_ns);
	return out;
}
