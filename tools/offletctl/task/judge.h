/* SPDX-License-Identifier: MIT */
/* Sets reports against the requirements of --require. */
#ifndef TASK_JUDGE_H
#define TASK_JUDGE_H

#include "common/report/report.h"
#include "common/taskfile/taskfile.h"
#include "requirement.h"

/* Before a run: fails if any requirement is about something that the run can't measure. */
int judge_beforehand(const struct requirements *list, const struct taskfile *task,
		     bool is_simulated);

/*
 * Fails unless the array @reports meets every requirement. Each miss gets a line on stderr, which
 * names the report's "file", if it has that key.
 */
int judge_reports(const struct requirements *list, const json_t *reports);
int judge_report(const struct requirements *list, json_t *report);

#endif
