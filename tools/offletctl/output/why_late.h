/* SPDX-License-Identifier: MIT */
/* A report's call times and worst cycles, in words. */
#ifndef OUTPUT_WHY_LATE_H
#define OUTPUT_WHY_LATE_H

#include "terminal.h"

/* "calls: p99 400ns, max 1.1us, of 5us", or "" if no call of @task was timed */
struct text calls_text(const json_t *task);

/* "15us, behind hog's call", for a place in the report's `worst`; or "" if there is none */
struct text late_cycle_text(const json_t *report, size_t place);

/* Lines of a summary: one for each cause among the worst cycles, and one for each hyplet */
void show_causes(FILE *stream, const json_t *report);
void show_calls(FILE *stream, const json_t *report);

#endif
