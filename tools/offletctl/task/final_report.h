/* SPDX-License-Identifier: MIT */
/* The end of `run` and of `simulate`. */
#ifndef TASK_FINAL_REPORT_H
#define TASK_FINAL_REPORT_H

#include "common/report/report.h"
#include "options.h"

/* Show the report. Fails if the task did. */
int final_report_show(const json_t *report, FILE *stream, const struct options *options);

#endif
