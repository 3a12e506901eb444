/* SPDX-License-Identifier: MIT */
/* The values that `offletctl set --save` keeps, as text. */
#ifndef OUTPUT_SAVED_TEXT_H
#define OUTPUT_SAVED_TEXT_H

#include "common/report/report.h"

/* A line of a task's summary, if it has any such values */
void show_saved_params(FILE *stream, const json_t *report);

/* The end of a bare `status`: every task's, from what param_store_list() gives */
void show_saved_list(FILE *stream, const json_t *stores);

#endif
