/* SPDX-License-Identifier: MIT */
/* Taking cores from Linux and giving them back. */
#ifndef OFFLETD_CORES_H
#define OFFLETD_CORES_H

#include "common/report/report.h"

/* As of the last sync_tasks_and_cores(); enum hyplet_core_state */
extern __u8 core_states[HYPLET_MAX_CPUS];

void cores_init(void (*announce)(unsigned int cpu, enum hyplet_core_state before));

/* Learn the module's tasks and cores, and give back each core that nothing needs. */
void sync_tasks_and_cores(void);

/* Returns a core for a task of its own. */
int core_choose(void);

/* Whether @cpu is held or could be. It changes nothing. */
int core_check(unsigned int cpu);

/* Follow either with sync_tasks_and_cores(), whatever the result. */
int core_hold(unsigned int cpu, bool keep);
int core_release(unsigned int cpu);

json_t *core_report(unsigned int cpu);

#endif
