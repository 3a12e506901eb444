// SPDX-License-Identifier: MIT
/* A dead man's switch: it expires unless Linux keeps setting the task, or any part of its circuit.
 */
#include <limits.h>
#include <offlet/hyplet.h>

HYP_BUDGET(2000);
HYP_PARAM(long, timeout_ns, 500000000);
HYP_RANGE(timeout_ns, 1, LONG_MAX);
HYP_VALUE(long, expired);

long step(long now_ns, long a, long b, long c)
{
	static long shown = -1;
	long set_ns = hyp_last_set_ns();

	expired = !set_ns || now_ns - set_ns > timeout_ns;
	if (expired != shown)
		hyp_emit();
	shown = expired;
	return 0;
}
