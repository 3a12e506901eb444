/* SPDX-License-Identifier: MIT */
/* MEMBER.PARAMETER, which is how a person names a parameter of a circuit. */
#ifndef UTIL_MEMBER_KEY_H
#define UTIL_MEMBER_KEY_H

#include <stddef.h>

/*
 * Returns the part that @key is about, and points *@param at the parameter's name within @key.
 * @names has each part's name within the circuit. That of part 0, the head, is not read.
 */
int member_key_split(const char *key, const char *const *names, size_t part_count,
		     const char **param);

#endif
