/* SPDX-License-Identifier: MIT */
/* What a hyplet's code may hold. This catches mistakes early; the held core traps whatever it
 * misses. */
#ifndef HYPFILE_ALLOWED_H
#define HYPFILE_ALLOWED_H

#include "common/util/util.h"

/*
 * Each returns NULL if all is well, and otherwise a phrase that follows a function's name and ends
 * in a remedy. @online is for hyplets that run on Linux's cores.
 */
const char *judge_instruction(uint32_t instruction, bool online);
const char *judge_import(const char *name, bool online);

bool is_libm_function(const char *name);

/* The simple functions of libc that a program's hyplet may call, and their fortified forms */
bool is_string_function(const char *name);

#endif
