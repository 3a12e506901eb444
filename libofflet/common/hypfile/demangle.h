/* SPDX-License-Identifier: MIT */
/* Symbols' names as their authors wrote them. */
#ifndef HYPFILE_DEMANGLE_H
#define HYPFILE_DEMANGLE_H

#include "common/util/text.h"

/* "Filter::add(long)" for "_ZN6Filter3addEl". Any other name stays as it is. */
struct text demangled(const char *symbol);

/* The same for a function in a message, where a name from C gets its "()". */
struct text function_title(const char *symbol);

#endif
