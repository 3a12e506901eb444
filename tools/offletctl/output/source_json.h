/* SPDX-License-Identifier: MIT */
/* A file's errors and warnings as new JSON arrays, in which each has its place and its message. */
#ifndef OUTPUT_SOURCE_JSON_H
#define OUTPUT_SOURCE_JSON_H

#include "common/report/report.h"
#include "common/taskfile/source.h"

json_t *source_errors_json(const struct source *source);
json_t *source_warnings_json(const struct source *source);

#endif
