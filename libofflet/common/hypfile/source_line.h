/* SPDX-License-Identifier: MIT */
/* Where in its source an analyser has found something. */
#ifndef HYPFILE_SOURCE_LINE_H
#define HYPFILE_SOURCE_LINE_H

#include <gelf.h>

#include "common/util/text.h"

/* Words for a complaint, as " in step.c:12". They are empty if the file was built without -g. */
struct text in_source_line(Elf *elf, uint64_t address);

#endif
