/* SPDX-License-Identifier: MIT */
/*
 * Puts a fault in the journal if no `offletctl run` is there to do it: the task's process was
 * killed, or the task is part of a program.
 */
#ifndef OFFLETD_FAULT_LOG_H
#define OFFLETD_FAULT_LOG_H

#include "tasks.h"

void fault_log_notice(struct task *task, enum task_event event);

#endif
