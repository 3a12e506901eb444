/* SPDX-License-Identifier: MIT */
/* From a task's ring to a table, CSV, JSON Lines or VCD. */
#ifndef OUTPUT_ROWS_H
#define OUTPUT_ROWS_H

#include "options.h"
#include "common/client/row_reader.h"
#include "common/report/report.h"
#include "sink.h"
#include "vcd_writer.h"

enum rows_format { ROWS_TABLE, ROWS_CSV, ROWS_JSONL, ROWS_VCD, ROWS_NONE };

struct rows {
	enum rows_format format;
	struct sink sink;
	clockid_t clock;
	int64_t offset_ns;
	size_t count;
	char names[HYPLET_MAX_VARIABLES][HYPLET_NAME_SIZE];
	/* Each name as a JSON key, with the comma before it and the colon after. */
	char json_keys[HYPLET_MAX_VARIABLES][8 * HYPLET_NAME_SIZE];
	uint32_t types[HYPLET_MAX_VARIABLES];
	struct vcd_writer vcd;
	bool are_levels; /* a poller's inputs, rather than numbers */

	struct row_reader reader;
	uint64_t written;
};

/* With @json_report, stdout is kept for the report, so rows may go only to a file. */
int rows_open(struct rows *rows, const struct options *options, bool json_report,
	      const char *const *inputs);

/* Take the columns from the task's report. */
void rows_begin(struct rows *rows, const json_t *report);

/* Writes the rows that are new in the ring. */
int rows_drain(struct rows *rows, struct hyplet_shared *shared, enum ring_role role);
int rows_end(struct rows *rows, uint64_t end_ns);
void rows_close(struct rows *rows);

bool rows_are_on_stdout(const struct rows *rows);

/* Where a report for people should go, so as not to spoil the rows. */
FILE *rows_report_stream(const struct rows *rows);

#endif
