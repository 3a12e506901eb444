/* SPDX-License-Identifier: GPL-2.0-only */
/* Every trigger. task_create.c says which enum hyplet_trigger each one serves. */
#ifndef TRIGGERS_ALL_H
#define TRIGGERS_ALL_H

#include "driver/trigger.h"

/* On a held core */
extern const struct trigger trigger_held, trigger_routed, trigger_mailbox;

/* On the cores that Linux runs on */
extern const struct trigger trigger_edge, trigger_hrtimer, trigger_linux_irq, trigger_call;

#endif
