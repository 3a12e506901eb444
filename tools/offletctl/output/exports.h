/* SPDX-License-Identifier: MIT */
/* Reports in other tools' formats. Each takes an array of them. */
#ifndef OUTPUT_EXPORTS_H
#define OUTPUT_EXPORTS_H

#include "common/report/report.h"

void export_cyclictest_json(FILE *stream, const json_t *reports, unsigned int buckets);
void export_cyclictest_histogram(FILE *stream, const json_t *reports, unsigned int buckets);
void export_prometheus(FILE *stream, const json_t *reports);
void export_svg(FILE *stream, const json_t *reports);

#endif
