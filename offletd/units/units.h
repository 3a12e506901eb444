/* SPDX-License-Identifier: MIT */
/* offlet@NAME.service, driven for members of the group, whom systemd itself would refuse. */
#ifndef OFFLETD_UNITS_H
#define OFFLETD_UNITS_H

#include "tasks/tasks.h"

enum unit_verb { UNIT_START, UNIT_RESTART, UNIT_STOP, UNIT_RESET };

/*
 * Does @verb to the units of the task that @word means, and doesn't wait for systemd. If this
 * returns 0, @call gets its reply from here: nothing for a reset, and otherwise systemd's job.
 * A reset first resets the task itself.
 */
int unit_order(sd_bus_message *call, enum unit_verb verb, const char *word);

#endif
