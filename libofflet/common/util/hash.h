/* SPDX-License-Identifier: MIT */
/* FNV-1a. It only has to tell honest texts apart, and to give the same result in every release. */
#ifndef UTIL_HASH_H
#define UTIL_HASH_H

#include "util.h"

#define HASH_START 2166136261U

/* The terminator counts too, so that "ab" then "c" differs from "a" then "bc". */
static inline uint32_t hash_text(uint32_t hash, const char *text)
{
	for (size_t i = 0, size = strlen(text) + 1; i < size; i++)
		hash = (hash ^ (unsigned char)text[i]) * 16777619;
	return hash;
}

#endif
