// SPDX-License-Identifier: MIT
#include "demangle.h"

/* A template's name can fill pages, and a message needs room for its remedy too. */
#define LONGEST_NAME 200

/* Its header, <cxxabi.h>, is only for C++. */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

struct text demangled(const char *symbol)
{
	auto_free char *plain = NULL;
	struct text name;

	/* It also decodes types, so it would turn a C function named "f" into "float". */
	if (!strncmp(symbol, "_Z", 2))
		plain = __cxa_demangle(symbol, NULL, NULL, NULL);
	if (!copy_text(name.s, LONGEST_NAME, plain ? plain : symbol))
		memcpy(name.s + strlen(name.s), "...", sizeof("..."));
	return name;
}

struct text function_title(const char *symbol)
{
	struct text title = demangled(symbol);

	if (!strchr(title.s, '('))
		memcpy(title.s + strlen(title.s), "()", sizeof("()"));
	return title;
}
