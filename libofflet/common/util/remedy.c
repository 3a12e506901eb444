// SPDX-License-Identifier: MIT
/* Tells a message's remedy from its cause. */
#include "remedy.h"

#define SEPARATOR "; "

char *remedy_split(char *message)
{
	char *last = NULL;

	for (char *at = strstr(message, SEPARATOR); at; at = strstr(at + 1, SEPARATOR))
		last = at;
	if (!last)
		return NULL;
	*last = '\0';
	return last + strlen(SEPARATOR);
}

void remedy_suggest(const char *remedy)
{
	if (!strstr(failure(), SEPARATOR))
		set_failure("%s" SEPARATOR "%s", failure(), remedy);
}
