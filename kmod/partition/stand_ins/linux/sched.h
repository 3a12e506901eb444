/* SPDX-License-Identifier: GPL-2.0-only */
/* Of a task, a hart outside Linux uses only the top of its stack. */
#ifndef STAND_INS_LINUX_SCHED_H
#define STAND_INS_LINUX_SCHED_H

#include <linux/types.h>
#include <asm/barrier.h>

struct page;

struct task_struct {
	void *kernel_sp; /* at TASK_TI_KERNEL_SP */
};

register struct task_struct *current asm("tp");

#endif
