/* SPDX-License-Identifier: MIT */
/*
 * Says why `systemctl` and `offletctl status` differ, where they do. Each keeps its own record of a
 * failure, and `systemctl reset-failed` reaches only systemd's. @units is from unit_states_fetch().
 */
#ifndef OUTPUT_UNIT_NOTES_H
#define OUTPUT_UNIT_NOTES_H

#include "common/report/report.h"
#include "common/util/text.h"

/* A line, if the unit of the task, circuit or member of @report disagrees with it */
void show_unit_note(const json_t *units, const json_t *report);

/* A new array of the failed units for which @reports has no task that is failed or running */
json_t *units_failed_alone(const json_t *units, const json_t *reports);

/* What to say of one of those */
struct text unit_failure_text(const json_t *unit);

#endif
