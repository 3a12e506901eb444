// SPDX-License-Identifier: MIT
/* What compilers call without being asked. A hyplet has no libc to provide it. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void *memcpy(void *to, const void *from, size_t size);
void *memmove(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
int memcmp(const void *a, const void *b, size_t size);
int bcmp(const void *a, const void *b, size_t size);
size_t strlen(const char *text);
int strcmp(const char *a, const char *b);
void *__memcpy_chk(void *to, const void *from, size_t size, size_t room);
void *__memmove_chk(void *to, const void *from, size_t size, size_t room);
void *__memset_chk(void *to, int byte, size_t size, size_t room);
void __stack_chk_fail(void);
unsigned long __getauxval(unsigned long type);
void __cxa_pure_virtual(void);

#ifdef __riscv
/* Many harts leave a misaligned access to firmware, which takes hundreds of instructions. */
typedef uint64_t __attribute__((may_alias)) any_word;
#else
typedef uint64_t __attribute__((may_alias, aligned(1))) any_word;
#endif

static bool suits_words(const void *address)
{
	return (uintptr_t)address % _Alignof(any_word) == 0;
}

/* The stack protector's canary. It is there to catch mistakes, so it need not be secret. */
const uintptr_t __stack_chk_guard = 0x0ff1e7000aff0d00;

void __stack_chk_fail(void)
{
	__builtin_trap();
}

/* It fills the gaps in an abstract C++ class. Embedded code often brings its own, so it is weak. */
__attribute__((weak)) void __cxa_pure_virtual(void)
{
	__builtin_trap();
}

/* libgcc asks whether the core has the newer atomics. The older ones work everywhere. */
unsigned long __getauxval(unsigned long type)
{
	return 0;
}

void *memcpy(void *to, const void *from, size_t size)
{
	size_t at = 0;

	if (suits_words(to) && suits_words(from))
		for (; at + sizeof(any_word) <= size; at += sizeof(any_word))
			*(any_word *)((char *)to + at) =
				*(const any_word *)((const char *)from + at);
	for (; at < size; at++)
		((char *)to)[at] = ((const char *)from)[at];
	return to;
}

void *memmove(void *to, const void *from, size_t size)
{
	if ((uintptr_t)to - (uintptr_t)from >= size)
		return memcpy(to, from, size);
	while (size--)
		((char *)to)[size] = ((const char *)from)[size];
	return to;
}

void *memset(void *to, int byte, size_t size)
{
	size_t at = 0;

	if (suits_words(to))
		for (; at + sizeof(any_word) <= size; at += sizeof(any_word))
			*(any_word *)((char *)to + at) =
				0x0101010101010101ULL * (unsigned char)byte;
	for (; at < size; at++)
		((char *)to)[at] = (char)byte;
	return to;
}

int memcmp(const void *a, const void *b, size_t size)
{
	const unsigned char *left = a, *right = b;

	for (size_t at = 0; at < size; at++)
		if (left[at] != right[at])
			return left[at] - right[at];
	return 0;
}

int bcmp(const void *a, const void *b, size_t size)
{
	return memcmp(a, b, size);
}

size_t strlen(const char *text)
{
	size_t length = 0;

	while (text[length])
		length++;
	return length;
}

int strcmp(const char *a, const char *b)
{
	return memcmp(a, b, strlen(a) + 1);
}

/* _FORTIFY_SOURCE calls the functions below, with the @room that the destination has. */
static size_t checked_size(size_t size, size_t room)
{
	if (size > room)
		__builtin_trap();
	return size;
}

void *__memcpy_chk(void *to, const void *from, size_t size, size_t room)
{
	return memcpy(to, from, checked_size(size, room));
}

void *__memmove_chk(void *to, const void *from, size_t size, size_t room)
{
	return memmove(to, from, checked_size(size, room));
}

void *__memset_chk(void *to, int byte, size_t size, size_t room)
{
	return memset(to, byte, checked_size(size, room));
}
