/* SPDX-License-Identifier: MIT */
/* FNV-1a. It only has to tell honest texts apart, and to give the same result in every release. */
#ifndef UTIL_HASH_H
#define UTIL_HASH_H

#include "util.h"

#define HASH_START 2166136261U
#define HASH_PRIME 16777619U

/* The terminator counts too, so that "ab" then "c" differs from "a" then "bc". */
static inline uint32_t hash_text(uint32_t hash, const char *text)
{
	for (size_t i = 0, size = strlen(text) + 1; i < size; i++)
		hash = (hash ^ (unsigned char)text[i]) * HASH_PRIME;
	return hash;
}

#define HASH_SUFFIX_LENGTH 9

/* Appends @mark and the eight digits of @text's hash to @to, which must have room for them. */
static inline void hash_append(char *to, char mark, const char *text)
{
	snprintf(to + strlen(to), HASH_SUFFIX_LENGTH + 1, "%c%08x", mark,
		 hash_text(HASH_START, text));
}

#endif
