/* SPDX-License-Identifier: GPL-2.0-only */
/* Joining a task to its hyplet's image. */
#ifndef DRIVER_SEAL_H
#define DRIVER_SEAL_H

#include "task.h"

/* With hyplet_lock held. On success the task owns @image, and @feed if that is not NULL. */
int task_seal(struct task *task, struct hyplet_seal *seal, struct image *image,
	      struct kept_feed *feed);

/* Say in @frame when a call of @task's is cut off. @budget is in ticks. */
void seal_limit_calls(struct arch_frame *frame, struct task *task, u64 budget, u64 grace_ns);

#endif
