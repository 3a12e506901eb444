/* SPDX-License-Identifier: MIT */
/* The end of `run` and of `simulate`. */
#ifndef TASK_FINAL_REPORT_H
#define TASK_FINAL_REPORT_H

#include "common/report/report.h"
#include "options.h"

/* Show the report. Fails if the task did. */
int final_report_show(const json_t *report, FILE *stream, const struct options *options);

/*
 * The same for a real run, whose fault also goes in the journal. If stderr is the journal too, a
 * failure gives EXIT_FAILURE and no errno, so that main() doesn't say it again.
 */
int final_report_log_and_show(const json_t *report, FILE *stream, const struct options *options);

#endif
