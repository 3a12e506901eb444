/* SPDX-License-Identifier: MIT */
/* Reports in other tools' formats. Each takes an array of them. */
#ifndef OUTPUT_EXPORTS_H
#define OUTPUT_EXPORTS_H

#include "common/report/report.h"

/* 10 ns, 20 ns, 50 ns, 100 ns and so on up to 10 s */
#define DECADE_STEPS 28

double decade_step_ns(int step);

/* How many samples are over the step before and at most each step; the last is for the rest. */
void decade_counts(const json_t *report, json_int_t counts[DECADE_STEPS + 1]);

void export_cyclictest_json(FILE *stream, const json_t *reports, unsigned int buckets);
void export_cyclictest_histogram(FILE *stream, const json_t *reports, unsigned int buckets);
void export_prometheus(FILE *stream, const json_t *reports);
void export_svg(FILE *stream, const json_t *reports);

#endif
