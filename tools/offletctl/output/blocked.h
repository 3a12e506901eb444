/* SPDX-License-Identifier: MIT */
/* After a signal, a reader that has stopped reading must not keep the process from ending. */
#ifndef OUTPUT_BLOCKED_H
#define OUTPUT_BLOCKED_H

#include "rows.h"

/* Call this from the thread that writes. @rows must last until the process ends. */
int blocked_output_watch(const struct rows *rows);

/* For a signal handler. From now on, an output that takes nothing for a while goes to /dev/null. */
void blocked_output_lose_patience(void);

/* Whether that has happened to the rows or to stdout. */
bool blocked_output_was_cut(void);

#endif
