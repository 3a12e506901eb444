/* SPDX-License-Identifier: MIT */
/* How full a core is: the sum, over its live tasks, of the share of its time that each takes. */
#ifndef REPORT_LOAD_H
#define REPORT_LOAD_H

#include "report.h"

/* One that is all zeros is that of a core with no task. */
struct core_load {
	double used;
	double admitted;
	bool is_unknown; /* a task of an earlier release doesn't say what it costs */
};

void core_load_add(struct core_load *load, const struct hyplet_status *task, uint64_t now_ns);

/* Gives the report of a @core the keys "load" and "admitted_load". */
void core_load_report(const struct core_load *load, json_t *core);

#endif
