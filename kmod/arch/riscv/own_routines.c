// SPDX-License-Identifier: GPL-2.0-only
/*
 * The compiler calls these where on arm64 it has a few instructions. A held hart runs none of
 * Linux's code, and an encrypted hyplet's services can't, so the module has its own.
 */
#include <linux/types.h>

int __clzdi2(u64 word);
int __ctzdi2(u64 word);
u64 __bswapdi2(u64 word);
void *memcpy(void *to, const void *from, size_t size);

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

/* A misaligned word may trap to firmware. The volatile keeps the loops from becoming a memcpy(). */
void *memcpy(void *to, const void *from, size_t size)
{
	size_t at = 0;

	if (((unsigned long)to | (unsigned long)from) % sizeof(u64) == 0)
		for (; at + sizeof(u64) <= size; at += sizeof(u64))
			*(volatile u64 *)(to + at) = *(const u64 *)(from + at);
	for (; at < size; at++)
		*(volatile u8 *)(to + at) = *(const u8 *)(from + at);
	return to;
}
