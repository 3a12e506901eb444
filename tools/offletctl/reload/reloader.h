/* SPDX-License-Identifier: MIT */
/* In a task's own process: checks and loads its rebuilt hyplets, and has its runner swap them in.
 */
#ifndef RELOAD_RELOADER_H
#define RELOAD_RELOADER_H

#include "common/report/report.h"
#include "runners/runner.h"

/* Before the start. It keeps copies of all that it needs, but for the @runner. */
int reloader_init(const struct checked *checked, const struct loaded *hyplets,
		  const struct runner *runner);

/* The rest are for one thread. @notes are param_notes() of a file that has been applied. */
void reloader_take_notes(json_t *notes);

/* Fills in the object @answer, as reload_protocol.h says. After a refusal the task is as it was. */
int reloader_swap(json_t *answer);

#endif
