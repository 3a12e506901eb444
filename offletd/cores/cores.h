/* SPDX-License-Identifier: MIT */
/* Taking cores from Linux and giving them back. */
#ifndef OFFLETD_CORES_H
#define OFFLETD_CORES_H

#include "common/report/report.h"

/* Each core's enum hyplet_core_state, as of the last sync_tasks_and_cores(). */
extern __u8 core_states[HYPLET_MAX_CPUS];

/* @announce runs after a core's entry in core_states has changed. */
void cores_init(void (*announce)(unsigned int cpu, enum hyplet_core_state before));

/* Learn the module's tasks and cores, and give back each core that nothing needs. */
void sync_tasks_and_cores(void);

/* The same, after a step that gave @result. Returns @result, and keeps that step's failure(). */
int sync_after(int result);

/* Asks the module about the core @core->cpu, and fills in the rest of @core. */
int core_read(struct hyplet_core *core);

/*
 * @flags is HYPLET_CORE_KEEP to hold the core even while it has no task, or else 0. Follow either
 * call with sync_tasks_and_cores(), whatever its result: that gives back a core left half taken.
 */
int core_hold(unsigned int cpu, __u32 flags);
int core_release(unsigned int cpu);

json_t *core_report(unsigned int cpu);

#endif
