// SPDX-License-Identifier: MIT
/* What C++ compilers import without being asked, and how to make them stop. */
#include <fnmatch.h>

#include "allowed.h"

#define MOST_PATTERNS 10

/* The first row that has a pattern for a symbol applies. Names that start with _Z are mangled. */
static const struct {
	const char *patterns[MOST_PATTERNS];
	const char *complaint;
} features[] = {
	{ { "__gxx_personality_*", "_Unwind_*", "__cxa_*_exception*", "__cxa_*throw*",
	    "__cxa_*_catch", "__cxa_call_*", "_ZSt9terminatev" },
	  "which is for exceptions; compile with -fno-exceptions, and use assert() or hyp_fail() in place of throw" },
	{ { "_ZTVN10__cxxabiv1*", "_ZTI*", "__dynamic_cast", "__cxa_bad_*" },
	  "which is for run-time type information; compile with -fno-rtti, and do without dynamic_cast and typeid" },
	{ { "__cxa_guard_*" },
	  "which locks a function's static object while it is built; compile with -fno-threadsafe-statics" },
	{ { "__cxa_atexit" },
	  "which registers a static object's destructor; with g++, keep the object outside any function and compile with -fno-use-cxa-atexit, or with clang++, use -fno-c++-static-destructors" },
	{ { "__cxa_thread_atexit*" },
	  "which is thread-local storage; use a plain static variable" },
	{ { "_Zn[wa]*" },
	  "but a hyplet has no heap; use static objects, std::array or placement new" },
	{ { "_Zd[la]*" },
	  "but a hyplet has no heap; remove each delete, and make virtual destructors protected and not virtual" },
	{ { "_ZSt*__throw_*" },
	  "by which the standard library throws, even with -fno-exceptions; use [] and * in place of at() and value(), and no container that grows" },
	{ { "_ZSt4c[oel][uro][trg]", "_ZNSo*", "_ZSt*ostream*", "_ZNSt8ios_base*" },
	  "which is part of <iostream>; use hyp_print(), and don't include that header" },
	{ { "_ZSt*", "_ZNS*", "_ZNKS*" },
	  "which is in the C++ library's own file; keep to what its headers define, such as std::array and <algorithm>" },
	{ { "_Z*" },
	  "which no source file of the hyplet defines; link its code in, or if that code is C, declare it extern \"C\"" },
};

const char *judge_cplusplus_import(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(features); i++)
		for (const char *const *pattern = features[i].patterns; *pattern; pattern++)
			if (!fnmatch(*pattern, name, 0))
				return features[i].complaint;
	return NULL;
}
