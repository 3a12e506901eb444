/* SPDX-License-Identifier: MIT */
/* The part of a circuit's summary that is about its members. */
#ifndef OUTPUT_MEMBERS_H
#define OUTPUT_MEMBERS_H

#include "common/report/report.h"

/* A table with a line for each member of @circuit */
void show_members(FILE *stream, const json_t *circuit);

#endif
