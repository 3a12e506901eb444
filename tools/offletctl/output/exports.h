/* SPDX-License-Identifier: MIT */
/* Reports in other tools' formats. Each takes an array of them. */
#ifndef OUTPUT_EXPORTS_H
#define OUTPUT_EXPORTS_H

#include "common/report/report.h"

#define CYCLICTEST_MOST_BUCKETS 1000000

/* What cyclictest's -N and -h say */
struct cyclictest_scale {
	bool is_in_ns; /* and not in microseconds */
	unsigned int buckets; /* each is one of those units wide; 0 for the default */
};

/* These show each report as one task, so give them a circuit's members: see report_list_tasks(). */
void export_cyclictest_json(FILE *stream, const json_t *reports, struct cyclictest_scale scale);
void export_cyclictest_histogram(FILE *stream, const json_t *reports,
				 struct cyclictest_scale scale);
void export_svg(FILE *stream, const json_t *reports);

/* This takes circuits whole, as they have metrics of their own. */
void export_prometheus(FILE *stream, const json_t *reports);

#endif
