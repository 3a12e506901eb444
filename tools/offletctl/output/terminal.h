/* SPDX-License-Identifier: MIT */
/* Text for people: colours, messages, tables, and the phrases that describe a report. */
#ifndef OUTPUT_TERMINAL_H
#define OUTPUT_TERMINAL_H

#include <libsmartcols.h>

#include "common/report/counters.h"
#include "common/report/report.h"
#include "common/util/text.h"

#define RED "\033[1;31m"
#define YELLOW "\033[33m"
#define GREEN "\033[32m"
#define PLAIN "\033[0m"

/* @code on a terminal that wants colour, and otherwise "". */
const char *colour(FILE *stream, const char *code);

void show_failure(void);
printf_like(1, 2) void show_warning(const char *format, ...);

enum json_layout { SHOW_ON_ONE_LINE, SHOW_INDENTED };

void show_json(FILE *stream, const json_t *json, enum json_layout layout);

/* A number or a word as a cell shows it; null is "". */
struct text value_text(const json_t *value);

/*
 * "runaway in step() at spin.c:12, pc 0x...: the hyplet outlasted its budget". A circuit's starts
 * with the member that is to blame.
 */
struct text fault_text(const json_t *report);

/* A number; "any" for a task on the online cores; or "hart 3" for one in the partition */
struct text cpu_text(const json_t *report);

/* Whether a task or the partition has failed, or a core is stranded */
bool report_is_trouble(const json_t *report);

/* Where it was measured: board, kernel, counter, and whether it was emulated. */
struct text origin_text(const json_t *report);

enum report_detail { REPORT_BRIEF, REPORT_WITH_HISTOGRAM };

void show_report(FILE *stream, const json_t *report, enum report_detail detail);

/* @headings ends in NULL; one that starts with '>' is aligned right. */
struct libscols_table *table_new(const char *const *headings);
printf_like(3, 4) void table_cell(struct libscols_line *line, size_t column, const char *format,
				  ...);
void table_add_number_column(struct libscols_table *table, const char *heading, bool is_shown);
void table_state_cell(struct libscols_line *line, size_t column, const json_t *report);
void table_counter_cell(struct libscols_line *line, size_t column, const json_t *report,
			const struct counter *counter);
DEFINE_CLEANUP(struct libscols_table *, scols_unref_table)
#define auto_table cleanup(scols_unref_table_p)

#endif
