/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef FILES_FEED_DESCRIPTOR_H
#define FILES_FEED_DESCRIPTOR_H

#include "driver/task.h"

/* With hyplet_lock held: serve HYPLET_OPEN_FEED. */
int feed_open_descriptor(struct task *task);

#endif
