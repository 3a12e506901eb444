/* SPDX-License-Identifier: MIT */
/*
 * The reader's own copy of the built-in offlets, since offletd reads task files but has no engine.
 *
 * Its operations must never be called: they are compiled against a port that runs nothing. Meson
 * gives its offlets other symbol names, so that an engine can't be linked to them by mistake.
 */
#ifndef TASKFILE_DESCRIPTORS_H
#define TASKFILE_DESCRIPTORS_H

#include "engine/offlets/builtin.h"

extern const struct offlet_descriptor *const described_offlets[BUILTIN_OFFLETS];

#endif
