/* SPDX-License-Identifier: MIT */
/* A partition's tasks have no process to take their prints, so the daemon reads the rings. */
#ifndef PARTITION_VIEW_PRINTS_H
#define PARTITION_VIEW_PRINTS_H

#include "partition_view.h"

/* Of each task, only this many of the newest prints are taken at once. */
#define VIEW_MOST_PRINTS (HYPLET_PRINTS / 2)

/* Calls @add for each line that is new, the oldest first. @index is that of its task. */
void view_take_prints(struct partition_view *view, void (*add)(size_t index, const char *line));

#endif
