// SPDX-License-Identifier: MIT
#include <offlet/hyplet.h>

HYP_INPUT(a);
HYP_OUTPUT(brake);
HYP_PARAM(long, limit, 1000);
HYP_VALUE(long, count);

long step(long now_ns, long inputs, long changed, long unused)
{
	if (changed & inputs & a) {
		count++;
		hyp_emit();
		if (count == limit)
			hyp_print("braking at %ld", count);
	}
	return count >= limit ? brake : 0;
}
