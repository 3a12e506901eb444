// SPDX-License-Identifier: MIT
/* usage: touch-switch on|next|off */
#include "touch_switch.h"

#include <string.h>

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "on"))
		__asm__ volatile(".inst %c0" : : "i"(SWITCH_ON));
	else if (argc == 2 && !strcmp(argv[1], "off"))
		__asm__ volatile(".inst %c0" : : "i"(SWITCH_OFF));
	else if (argc == 2 && !strcmp(argv[1], "next"))
		__asm__ volatile(".inst %c0" : : "i"(SWITCH_NEXT));
	else
		return 2;
	return 0;
}
