// SPDX-License-Identifier: GPL-2.0-only
/*
 * RV64GC has no instructions for these, so the compiler calls them. Linux's own can be traced, and
 * are not mapped for an encrypted hyplet's services, so both those and a held hart use these.
 */
#include <linux/types.h>

int __clzdi2(u64 word);
int __ctzdi2(u64 word);
u64 __bswapdi2(u64 word);

/* The zeros above the highest bit that is set, of which there must be one */
int __clzdi2(u64 word)
{
	int zeros = 0;

	for (int width = 32; width; width /= 2) {
		if (!(word >> (64 - width))) {
			zeros += width;
			word <<= width;
		}
	}
	return zeros;
}

/* The zeros below the lowest. Most words here are masks of a few pins, so it is near the bottom. */
int __ctzdi2(u64 word)
{
	int zeros = 0;

	while (word && !(word & 0xff)) {
		zeros += 8;
		word >>= 8;
	}
	while (word && !(word & 1)) {
		zeros++;
		word >>= 1;
	}
	return zeros;
}

u64 __bswapdi2(u64 word)
{
	u64 swapped = 0;

	for (size_t i = 0; i < sizeof(word); i++) {
		swapped = swapped << 8 | (word & 0xff);
		word >>= 8;
	}
	return swapped;
}
