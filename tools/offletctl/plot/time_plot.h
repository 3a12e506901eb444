/* SPDX-License-Identifier: MIT */
/*
 * Rows against time. Each column has a *panel*, and in it a curve for each *source* of rows, which
 * is a run or a file. time_plot.c gathers the rows, and time_plot_svg.c draws them.
 */
#ifndef PLOT_TIME_PLOT_H
#define PLOT_TIME_PLOT_H

#include "common/util/text.h"
#include "thinned.h"

#define PLOT_MOST_SOURCES 35 /* svg_stroke() has no more looks */
#define PLOT_MOST_PANELS 160
#define PANEL_MOST_WORDS 16

struct curve {
	struct thinned points;
	uint64_t count;
	uint64_t last_row; /* the number, from 1, of the latest row that had a value for it */
};

struct panel {
	char name[128];
	struct curve *curves[PLOT_MOST_SOURCES]; /* NULL where a source has had no value */
	bool has_values;
	bool has_more_than_levels; /* which are 0 and 1 */
	double least, most;

	/* A column of statuses has words, and a point's value is its place among them. */
	size_t word_count;
	char words[PANEL_MOST_WORDS][32];
};

struct plot_source {
	struct text label;
	uint64_t rows, lost;
	uint64_t end_ns; /* the latest row's time, unless the run is known to have gone on */
	bool follows_gap; /* rows were lost before the latest */
};

struct time_plot {
	bool has_origin; /* times count from the start of a simulation, and not from the first row
			  */
	int64_t first_ns; /* what the latest source's times count from */
	struct text small_print; /* under the legend */
	size_t source_count, panel_count;
	struct plot_source sources[PLOT_MOST_SOURCES];
	struct panel panels[PLOT_MOST_PANELS];
};

/* NULL if there is no memory */
struct time_plot *time_plot_new(void);
void time_plot_free(struct time_plot *plot);
DEFINE_CLEANUP(struct time_plot *, time_plot_free)

/* The calls that follow are all about the latest source. */
int time_plot_add_source(struct time_plot *plot, const char *label);

/* Returns the index of the panel of this @name, which is added if need be, or an error. */
int time_plot_panel(struct time_plot *plot, const char *name);

/* @lost rows came before it. A panel that gets no value in a row has a gap there. */
int time_plot_begin_row(struct time_plot *plot, int64_t time_ns, uint64_t lost);
int time_plot_add_number(struct time_plot *plot, size_t panel, double value);
int time_plot_add_word(struct time_plot *plot, size_t panel, const char *word);

/* Levels are drawn on to this time. */
void time_plot_end_source(struct time_plot *plot, int64_t end_ns);

void time_plot_write(const struct time_plot *plot, FILE *stream);

#endif
