/* SPDX-License-Identifier: MIT */
/* What the plot of jitter and the plot of rows have in common. */
#ifndef PLOT_SVG_PARTS_H
#define PLOT_SVG_PARTS_H

#include "common/util/text.h"

#define SVG_WIDTH 900
#define SVG_LEFT 100 /* of the axes */
#define SVG_RIGHT (SVG_WIDTH - 30)

#define SVG_CENTRED "text-anchor=\"middle\""
#define SVG_SMALL_PRINT "font-size=\"11\" fill=\"#555\""

void svg_begin(FILE *stream, size_t height, const char *title);
void svg_end(FILE *stream);

/* @text may hold anything. */
void svg_text(FILE *stream, double x, double y, const char *attributes, const char *text);

/* Lines of the grid, with their labels; and the axes, to draw over them */
void svg_mark_across(FILE *stream, double x, int top, int bottom, const char *label);
void svg_mark_up(FILE *stream, double y, const char *label);
void svg_axes(FILE *stream, int top, int bottom);

/* The colour of curve number @index, and the attributes of a path that give it its whole look */
const char *svg_colour(size_t index);
struct text svg_stroke(size_t index);

/* A line of the legend, which starts with a sample of that curve. Its text is at SVG_LEGEND_X. */
#define SVG_LEGEND_X (SVG_LEFT + 32)
void svg_legend(FILE *stream, size_t index, double y, const char *text);

/* A long path loses its start, since its end says the most. */
struct text svg_file_label(const char *path);

#endif
