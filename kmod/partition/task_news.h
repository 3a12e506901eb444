/* SPDX-License-Identifier: GPL-2.0-only */
/* Copying what Linux can't read, a job's counters and its hyplet's variables, into the reports. */
#ifndef PARTITION_TASK_NEWS_H
#define PARTITION_TASK_NEWS_H

#include "payload.h"

/* Short enough for the chores */
void task_news_publish(struct own_task *task);

#endif
