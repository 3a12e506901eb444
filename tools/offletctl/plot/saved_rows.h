/* SPDX-License-Identifier: MIT */
/* Reads rows that were saved as CSV or JSON Lines into a plot. */
#ifndef PLOT_SAVED_ROWS_H
#define PLOT_SAVED_ROWS_H

#include "time_plot.h"

/* Its ending decides. */
bool names_saved_rows(const char *path);

/* The file becomes one more source. It is streamed, so it may be of any length. */
int saved_rows_plot(struct time_plot *plot, const char *path);

#endif
