/* SPDX-License-Identifier: MIT */
/* What is different when offletctl runs inside offlet@NAME.service. */
#ifndef TASK_IN_UNIT_H
#define TASK_IN_UNIT_H

#include "checked.h"

/* The unit counts this exit status as a success, and one that Restart= leaves alone. */
#define EXIT_STOPPED_BY_REQUEST 100

/* The signal that the unit sends in place of SIGTERM when its job is a restart */
#define RESTART_SIGNAL SIGHUP

bool is_units_main_process(void);

/*
 * checked_read(), to run, and then saved_params_apply(). In a unit, it says what the unit's user
 * and sandbox keep it from.
 */
int checked_read_to_run(struct checked *checked, const char *word);

#endif
