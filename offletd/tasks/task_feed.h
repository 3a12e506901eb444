/* SPDX-License-Identifier: MIT */
#ifndef OFFLETD_TASK_FEED_H
#define OFFLETD_TASK_FEED_H

#include "tasks.h"

/* Returns a sender's descriptor for the feed of @task, or of its one member that has a feed. */
int task_open_feed(struct task *task);

#endif
