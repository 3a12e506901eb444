/* SPDX-License-Identifier: GPL-2.0-only */
/* Putting rebuilt hyplets in the place of a running task's. engine/swap.h has the core's side. */
#ifndef DRIVER_TASK_SWAP_H
#define DRIVER_TASK_SWAP_H

#include "task.h"

/*
 * For the task's own process, with a reference and no lock. @replacements is the request's array.
 * After a refusal the task is as it was. -ESRCH means that it has ended, with either hyplet.
 */
int task_swap(struct task *head, struct hyplet_swap *request,
	      struct hyplet_replacement *replacements);

#endif
