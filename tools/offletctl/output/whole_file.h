/* SPDX-License-Identifier: MIT */
/* A file that readers see either as it was or as it will be, and never half written. */
#ifndef OUTPUT_WHOLE_FILE_H
#define OUTPUT_WHOLE_FILE_H

#include "common/util/util.h"

/* False for what must be written as a stream: NULL, "-", a FIFO, a device, or /dev/fd/N. */
bool whole_file_suits(const char *path);

/*
 * If @path is a symbolic link, the link stays and its target is replaced. The file keeps its mode,
 * and also its owner if the caller may set that.
 */
int whole_file_write(const char *path, const char *bytes, size_t size);

#endif
