/* SPDX-License-Identifier: MIT */
/* A trace's cycles as rows: which columns they have, under which names, and what is in each. */
#ifndef OUTPUT_TRACE_COLUMNS_H
#define OUTPUT_TRACE_COLUMNS_H

#include "common/report/traces.h"
#include "rows.h"

enum trace_source {
	TRACE_STROBE,
	TRACE_MARK,
	TRACE_LATENESS,
	TRACE_CALL,
	TRACE_RESULT,
	TRACE_HELD_SAFE,
	TRACE_READING,
	TRACE_INPUT,
	TRACE_OUTPUT,
	TRACE_VALUE,
};

struct trace_columns {
	size_t count;
	struct trace_column {
		enum trace_source source;
		size_t index; /* among those of its source */
		const char *name; /* as it was declared, which another column may have too */
		uint32_t type;
	} at[ROWS_MOST_COLUMNS];
};

/* Only VCD has this column, which is 1 in every row. It comes first. */
#define TRACE_STROBE_COLUMN 0

/* Fills @columns, and adds each to @rows under a name that no other has. */
void trace_columns_add(struct trace_columns *columns, const struct hyplet_trace *trace,
		       struct rows *rows);

/* @row has room for ROWS_MOST_COLUMNS. */
void trace_columns_fill(const struct trace_columns *columns, const struct hyplet_trace *trace,
			size_t cycle_index, struct hyplet_row *row);

#endif
