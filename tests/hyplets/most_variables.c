// SPDX-License-Identifier: MIT
/* As many parameters and values as a hyplet may have, so that a partition has most to copy */
#include <offlet/hyplet.h>

#define PAIR(name)                     \
	HYP_PARAM(long, in_##name, 0); \
	HYP_VALUE(long, out_##name)

#define EIGHT_PAIRS(letter) \
	PAIR(letter##0);    \
	PAIR(letter##1);    \
	PAIR(letter##2);    \
	PAIR(letter##3);    \
	PAIR(letter##4);    \
	PAIR(letter##5);    \
	PAIR(letter##6);    \
	PAIR(letter##7)

EIGHT_PAIRS(a);
EIGHT_PAIRS(b);
EIGHT_PAIRS(c);
EIGHT_PAIRS(d);

long nothing(long now_ns)
{
	return 0;
}
