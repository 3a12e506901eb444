// SPDX-License-Identifier: MIT
/* Changes an output once in every so many cycles, with a row for each change. */
#include <offlet/hyplet.h>

HYP_OUTPUT(out);
HYP_PARAM(long, every, 1);
HYP_RANGE(every, 1, 1000000);
HYP_VALUE(long, toggles);

long step(void)
{
	static long cycles_left;

	if (!toggles)
		hyp_print("blinking, with every=%ld", every);
	cycles_left--;
	/* The second test lets a smaller `every` take effect at once. */
	if (cycles_left <= 0 || cycles_left >= every) {
		cycles_left = every;
		toggles++;
		hyp_emit();
	}
	return toggles % 2 ? out : 0;
}
