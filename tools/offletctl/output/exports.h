/* SPDX-License-Identifier: MIT */
/* Reports in other tools' formats. Each takes an array of them. */
#ifndef OUTPUT_EXPORTS_H
#define OUTPUT_EXPORTS_H

#include "common/report/report.h"

/* These show each report as one task, so give them a circuit's members: see report_list_tasks(). */
void export_cyclictest_json(FILE *stream, const json_t *reports, unsigned int buckets);
void export_cyclictest_histogram(FILE *stream, const json_t *reports, unsigned int buckets);
void export_svg(FILE *stream, const json_t *reports);

/* This takes circuits whole, as they have metrics of their own. */
void export_prometheus(FILE *stream, const json_t *reports);

#endif
