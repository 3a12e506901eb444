// SPDX-License-Identifier: GPL-2.0-only
/* What the engine's set-up takes from Linux or libc elsewhere. */
#include <linux/string.h>

/* A misaligned word may trap to firmware. The volatile keeps the loops from becoming a memset(). */
void *memset(void *to, int byte, size_t size)
{
	u64 word = (u8)byte * 0x0101010101010101ULL;
	size_t at = 0;

	if ((unsigned long)to % sizeof(u64) == 0)
		for (; at + sizeof(u64) <= size; at += sizeof(u64))
			*(volatile u64 *)(to + at) = word;
	for (; at < size; at++)
		*(volatile u8 *)(to + at) = byte;
	return to;
}

int strcmp(const char *one, const char *other)
{
	while (*one && *one == *other) {
		one++;
		other++;
	}
	return (u8)*one - (u8)*other;
}

size_t strnlen(const char *text, size_t most)
{
	size_t length = 0;

	while (length < most && text[length])
		length++;
	return length;
}
