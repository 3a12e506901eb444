/* SPDX-License-Identifier: MIT */
/*
 * In a unit's restart the old run keeps its outputs for the new one. That one may be refused,
 * cancelled or never begun, so the daemon releases whatever is still kept when the job is over.
 */
#ifndef OFFLETD_KEPT_OUTPUTS_H
#define OFFLETD_KEPT_OUTPUTS_H

#include "tasks/tasks.h"

/* Call this for each new connection. It also makes up for jobs that ended with nobody listening. */
int kept_outputs_watch(sd_bus *bus);

/* It does nothing to a task that runs, or that has failed. */
void kept_outputs_release(const struct task *task);

#endif
