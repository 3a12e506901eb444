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

/*
 * This takes circuits whole, as they have metrics of their own. @unreported may be NULL, or list
 * tasks of which only the name and the state are known. They get only offlet_task_running.
 */
void export_prometheus(FILE *stream, const json_t *reports, const json_t *unreported);

/* Two pieces of that format. A label's name, with what precedes it, is @before. */
void put_heading(FILE *stream, const char *metric, const char *type, const char *help);
void prometheus_put_label(FILE *stream, const char *before, const char *text);

#endif
