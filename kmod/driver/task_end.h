/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Ending a task, in two steps. task_halt() reaches the pins, and needs no lock that anything slow
 * could be holding. task_end() does the rest, once the job can't run again. Ending a task may take
 * it, or its earlier run, off the list. What is done to one part of a circuit is done to all.
 */
#ifndef DRIVER_TASK_END_H
#define DRIVER_TASK_END_H

#include "task.h"

/* With or without hyplet_lock: tell the job to stop. HYPLET_OK asks for a clean stop. */
void task_halt(struct task *task, enum hyplet_reason reason);

/* Without hyplet_lock: halt the task, and return once it has ended. */
void task_stop(struct task *task, enum hyplet_reason reason);

/* From the monitor's tick, without hyplet_lock */
void task_make_safe_if_overdue(struct task *task);
void task_follow_failed_circuit(struct task *task);

/* With hyplet_lock held */
bool task_end_if_quick(struct task *task);
void task_end(struct task *task, enum hyplet_reason reason);
void task_keep_outputs(struct task *task, bool keep);

#endif
