/* SPDX-License-Identifier: MIT */
/* The caller's side of reload_protocol.h. @report is the daemon's, of the running task. */
#ifndef RELOAD_RELOAD_CLIENT_H
#define RELOAD_RELOAD_CLIENT_H

#include "common/report/report.h"

/* Have the task's process swap its rebuilt hyplets in. A refusal is in failure(). */
int reload_ask_for_swap(const json_t *report, json_t **answer);

/* Tell it of param_notes(). This waits for nothing, and a process that can't be told is no error.
 */
void reload_tell_applied(const json_t *report, json_t *notes);

#endif
