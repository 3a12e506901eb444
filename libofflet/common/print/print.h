/* SPDX-License-Identifier: MIT */
/* A task's prints, in its process. A hyplet's stray store may have changed any of them. */
#ifndef PRINT_PRINT_H
#define PRINT_PRINT_H

#include "uapi/abi.h"
#include "common/util/util.h"

/* Returns the text, to be freed; or NULL with no memory. */
char *print_expand(const struct hyplet_print *print);

/* The oldest print that is still in the ring, likewise; NULL if there is none. */
char *print_take(struct hyplet_shared *shared);

#endif
