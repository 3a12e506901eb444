/* SPDX-License-Identifier: MIT */
/* offlet@NAME.service, driven for members of the group, whom systemd itself would refuse. */
#ifndef OFFLETD_UNITS_H
#define OFFLETD_UNITS_H

#include "tasks.h"

/* @method is one of systemd's, such as StartUnit. @job receives the path of its job. */
int unit_request(sd_bus *bus, const char *method, const char *name, struct text *job);
void unit_clear_failure(sd_bus *bus, const char *name);

/* Whether the unit, rather than the task itself, is the thing to stop. */
bool unit_is_in_charge(const char *name);

/* 0 if there is such a task file for the unit to run. */
int unit_check_installed(const char *name);

#endif
