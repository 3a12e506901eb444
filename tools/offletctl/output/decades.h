/* SPDX-License-Identifier: MIT */
/* The coarse histogram of lateness that the terminal and Prometheus both show. */
#ifndef OUTPUT_DECADES_H
#define OUTPUT_DECADES_H

#include "common/report/report.h"

/* The steps are 10 ns, 20 ns, 50 ns, 100 ns and so on, up to 10 s. */
#define DECADE_STEPS 28

double decade_step_ns(int step);

/*
 * Each count is of the samples that are over the step before and at most its own. The extra count
 * at the end is of those over the last step.
 */
void decade_counts(const json_t *report, json_int_t counts[DECADE_STEPS + 1]);

#endif
