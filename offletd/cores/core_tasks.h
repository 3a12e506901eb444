/* SPDX-License-Identifier: MIT */
/* What a report of a core says of the tasks on it: their names, and its load. */
#ifndef OFFLETD_CORE_TASKS_H
#define OFFLETD_CORE_TASKS_H

#include "common/report/report.h"

/* Gives the report of the held core @cpu the keys "tasks", "load" and "admitted_load". */
void held_core_add_tasks(json_t *core, unsigned int cpu);

/* An array with those keys and "cpu", for each of Linux's cores that has a thread task */
json_t *thread_cores_report(void);

#endif
