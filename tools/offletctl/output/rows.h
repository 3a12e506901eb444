/* SPDX-License-Identifier: MIT */
/* From a task's ring to a table, CSV, JSON Lines, VCD or a plot. */
#ifndef OUTPUT_ROWS_H
#define OUTPUT_ROWS_H

#include "options.h"
#include "common/client/row_reader.h"
#include "common/report/report.h"
#include "rows_plot.h"
#include "sink.h"
#include "vcd_writer.h"

enum rows_format { ROWS_TABLE, ROWS_CSV, ROWS_JSONL, ROWS_VCD, ROWS_SVG, ROWS_NONE };

/* A trace has the most: a few of its own, and inputs, outputs, readings and values. */
#define ROWS_MOST_COLUMNS (8 + 4 * HYPLET_MAX_VARIABLES)
#define ROWS_NAME_SIZE (2 * HYPLET_NAME_SIZE)

struct rows {
	enum rows_format format;
	struct sink sink;
	clockid_t clock;
	int64_t offset_ns;
	int64_t ahead_ns; /* of the task's clock over CLOCK_MONOTONIC_RAW; only a partition's is */
	size_t count;
	char names[ROWS_MOST_COLUMNS][ROWS_NAME_SIZE];
	/* Each name as a JSON key, with the comma before it and the colon after. */
	char json_keys[ROWS_MOST_COLUMNS][8 * ROWS_NAME_SIZE];
	uint32_t types[ROWS_MOST_COLUMNS];
	bool is_level[ROWS_MOST_COLUMNS];
	struct vcd_writer vcd;
	struct rows_plot svg;
	bool are_levels; /* a poller's inputs, rather than numbers */

	struct row_reader reader;
	uint64_t written;
};

/* With @json_report, stdout is kept for the report, so rows may go only to a file. */
int rows_open(struct rows *rows, const struct options *options, bool json_report,
	      const char *const *inputs);

/* For a verb with no report, where --json means that the rows are JSON */
int rows_open_alone(struct rows *rows, const struct options *options);

/* Take the columns from the task's report. */
void rows_begin(struct rows *rows, const json_t *report);

/*
 * For rows that come from no ring, in place of rows_begin() and rows_drain(). Only the first 64
 * columns can be null. For VCD, the caller declares a signal for each column.
 */
void rows_add_column(struct rows *rows, const char *name, uint32_t type, bool is_level);
void rows_begin_columns(struct rows *rows);
enum vcd_kind rows_vcd_kind(const struct rows *rows, size_t column);
void rows_put(struct rows *rows, const struct hyplet_row *row);

/* Works out afresh what to add to the task's times, to give them by the clock that was asked for.
 */
void rows_update_offset(struct rows *rows);

/* Writes the rows that are new in the ring. */
int rows_drain(struct rows *rows, struct hyplet_shared *shared, enum ring_role role);
int rows_end(struct rows *rows, uint64_t end_ns);
void rows_close(struct rows *rows);

bool row_is_null(const struct hyplet_row *row, size_t column);
bool rows_are_on_stdout(const struct rows *rows);

/* Where a report for people should go, so as not to spoil the rows. */
FILE *rows_report_stream(const struct rows *rows);

#endif
