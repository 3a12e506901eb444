/* SPDX-License-Identifier: MIT */
/* Against whom an encrypted hyplet's secret holds on a machine. docs/safety.md has the reasons. */
#ifndef ENCRYPT_SECRECY_H
#define ENCRYPT_SECRECY_H

#include "common/machine/machine.h"

struct secrecy {
	const char *extent; /* it follows the word "hidden" */
	const char *remedy; /* the next step to keep root out, or NULL if none shows from here */
};

struct secrecy secrecy_of(const struct machine *machine);

#endif
