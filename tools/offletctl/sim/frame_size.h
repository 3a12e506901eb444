/* SPDX-License-Identifier: MIT */
/* Finds a frame that is plainly too large, even if a run would never touch its far end. */
#ifndef SIM_FRAME_SIZE_H
#define SIM_FRAME_SIZE_H

#include "common/loader/loaded.h"

/* Fails if the hyplet's own function can't fit in a held core's stack. It needs -g to tell. */
int frame_size_check(const struct loaded *hyplet, const char *path);

#endif
