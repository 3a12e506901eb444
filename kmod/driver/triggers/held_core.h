/* SPDX-License-Identifier: GPL-2.0-only */
/* What every trigger on a held core does: admit, attach and detach its task. */
#ifndef TRIGGERS_HELD_CORE_H
#define TRIGGERS_HELD_CORE_H

#include "driver/task.h"

/* These fit struct trigger's claim, start and stop. */
int held_admit(struct task *task, char *why);
int held_start(struct task *task, char *why);
int held_stop(struct task *task);

/* Tell every job on @task's core what admission now allows it. */
void held_hand_out_patience(const struct task *task);

#endif
