/* SPDX-License-Identifier: MIT */
/* Asking the daemon for reports. */
#ifndef CLIENT_FETCH_H
#define CLIENT_FETCH_H

#include "common/bus/bus.h"
#include "common/report/report.h"

int fetch_report(sd_bus **bus, const char *task, json_t **ret);

/*
 * Whether the daemon says that the run of the report @earlier has ended. This waits only briefly
 * for the answer, and doesn't start a daemon that is down.
 */
bool run_is_known_to_have_ended(sd_bus **bus, const json_t *earlier);

/*
 * Passes on @err, from a call about the task @word. If @word is a member that its circuit doesn't
 * have, or has a dot for its colon, the failure is replaced by one that suggests another.
 */
int explain_unknown_member(sd_bus **bus, const char *word, int err);

/* The held cores and the tasks. With @all, those that have stopped cleanly are included. */
int fetch_status(sd_bus **bus, bool all, json_t **ret);

/* The same with all tasks, or NULL if the daemon hangs or is down. It doesn't start the daemon. */
json_t *fetch_status_if_up(sd_bus **bus);

/* Whether a task is starting or running */
bool state_is_live(const char *state);
bool report_is_live(const json_t *report);

#endif
