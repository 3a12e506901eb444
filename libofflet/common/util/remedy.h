/* SPDX-License-Identifier: MIT */
/*
 * A message for a user reads "cause; remedy", as in "the file is empty; start with 'rate: 1kHz'".
 * The remedy is what follows the last "; ". Only this part knows that rule, and code that shows the
 * two apart asks here.
 */
#ifndef UTIL_REMEDY_H
#define UTIL_REMEDY_H

#include "util.h"

/* Cuts @message down to its cause and returns its remedy, or NULL if it has none. */
char *remedy_split(char *message);

/* Adds @remedy to failure(), unless that has a remedy already. */
void remedy_suggest(const char *remedy);

#endif
