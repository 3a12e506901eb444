/* SPDX-License-Identifier: MIT */
/* This process's dealings with a debugger that may be attached to it. */
#ifndef LOCAL_DEBUGGER_H
#define LOCAL_DEBUGGER_H

#include <stdbool.h>

bool debugger_is_attached(void);

/* A debugger stops here, as it would at abort(). The process goes on afterwards. */
void debugger_show_abort(void);

#endif
