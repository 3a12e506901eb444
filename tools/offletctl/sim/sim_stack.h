/* SPDX-License-Identifier: MIT */
/* The stack of simulated hyplets. It ends where a held core's would, so an overflow shows. */
#ifndef SIM_SIM_STACK_H
#define SIM_SIM_STACK_H

#include "common/loader/session.h"

/* A PC's frames are about as large as a board's, but may differ by this much in all. */
#define SIM_STACK_TIGHT (SESSION_STACK_SIZE / 4)

/* Once, before the first call. It lasts as long as the process. */
int sim_stack_make(void);

/* Call @function on that stack. A sanitizer makes frames larger, and so gets more of it. */
void sim_stack_call(void (*function)(void), bool is_sanitized);

/* @function didn't return, but has jumped back to the usual stack. */
void sim_stack_was_left(void);

/* From within @function: do this program's own @work, in room that the hyplet isn't charged for. */
void sim_stack_do_aside(void (*work)(void));

/* Whether an access to @address is an overflow. */
bool sim_stack_is_beyond(uint64_t address);

/* The fewest bytes that any call has left unused, counted up to SIM_STACK_TIGHT */
size_t sim_stack_least_left(void);

#endif
