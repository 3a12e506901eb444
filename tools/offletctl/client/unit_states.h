/* SPDX-License-Identifier: MIT */
/* What systemd holds true of tasks, which need not be what offletd does. */
#ifndef CLIENT_UNIT_STATES_H
#define CLIENT_UNIT_STATES_H

#include "common/bus/bus.h"
#include "common/report/report.h"

/*
 * A new array with the task, unit and state of each offlet@ unit that is not inactive. NULL if
 * systemd is not running, or doesn't answer soon. It leaves failure() alone.
 */
json_t *unit_states_fetch(sd_bus *bus);

/* The entry for @task, or NULL. A task can have several units, and one in use is then preferred. */
const json_t *unit_states_find(const json_t *units, const char *task);

bool unit_has_failed(const json_t *unit);

/* A new object whose keys are the tasks that start at boot. It needs neither systemd nor the bus.
 */
json_t *enabled_tasks(void);

#endif
