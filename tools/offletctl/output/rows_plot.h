/* SPDX-License-Identifier: MIT */
/* The rows' format svg. It gathers them in fixed memory, and draws them at the end. */
#ifndef OUTPUT_ROWS_PLOT_H
#define OUTPUT_ROWS_PLOT_H

#include "common/report/report.h"
#include "plot/time_plot.h"

struct rows;

struct rows_plot {
	struct time_plot *plot; /* NULL for any other format */
	uint64_t next_seq, latest_ns;
	bool lacks_memory;
};

int rows_plot_open(struct rows_plot *gathered);

/* Give the plot the name of the task of @report, and say where it ran. */
void rows_plot_label(struct rows_plot *gathered, const json_t *report);

void rows_plot_add(struct rows *rows, const struct hyplet_row *row);
int rows_plot_write(struct rows *rows, uint64_t end_ns);

#endif
