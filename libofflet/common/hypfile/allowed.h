/* SPDX-License-Identifier: MIT */
/*
 * What a hyplet's code may hold and call. These rules only catch mistakes early: the core that runs
 * the hyplet traps whatever they miss.
 */
#ifndef HYPFILE_ALLOWED_H
#define HYPFILE_ALLOWED_H

#include "common/util/util.h"
#include "isa/instruction_set.h"

/*
 * Each returns NULL if all is well, and otherwise a phrase that follows a function's name and ends
 * in a remedy. @online is for hyplets that run on Linux's cores.
 */
const char *judge_instruction(const struct instruction_set *set,
			      const struct instruction *instruction, bool online);
const char *judge_import(const char *name, bool online);

/*
 * False if no such hyplet can run online at all. A complaint about its floating point would only
 * hide that. @set is NULL for a PC's file, which is judged as arm64's is.
 */
static inline bool has_online_rules(const struct instruction_set *set)
{
	return !set || set->takes_interrupts;
}

/* cplusplus.c: the part of judge_import() for names that only C++ has. NULL for any other. */
const char *judge_cplusplus_import(const char *name);

bool is_libm_function(const char *name);

/* The simple functions of libc that a program's hyplet may call, and their fortified forms */
bool is_string_function(const char *name);

#endif
