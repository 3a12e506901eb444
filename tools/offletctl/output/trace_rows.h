/* SPDX-License-Identifier: MIT */
#ifndef OUTPUT_TRACE_ROWS_H
#define OUTPUT_TRACE_ROWS_H

#include "common/report/traces.h"
#include "rows.h"

enum trace_clock { TRACE_RAW_CLOCK, TRACE_SIMULATED };

/* Writes all of a trace that has cycles to @rows, which are open. Then says on stderr what it is.
 */
int trace_rows_write(struct rows *rows, const struct hyplet_trace *trace, enum trace_clock clock);

#endif
