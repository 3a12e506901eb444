/* SPDX-License-Identifier: MIT */
/*
 * How `offletctl reload` reaches a task's own process, which alone can load a hyplet for it. That
 * process has a BEACON_RELOAD. Each message is a JSON object, since the process runs on across an
 * upgrade. A request names no file: the process reads again the one that it was started from.
 *
 *   {"started_ns": N, "applied": NOTES}   the file's parameters have been set; there is no answer
 *   {"started_ns": N}                     swap in whichever hyplets have been rebuilt
 *
 * The second is answered at once with {"is_mine": BOOLEAN}, which is false for a namesake's run.
 * Then comes {"error": TEXT}, or else {"swapped": [PATH], "warnings": [TEXT], "set": {KEY: TEXT}}.
 * A caller who may not reload gets only the error.
 * The caller is to give the parameters in "set" to the members that were not rebuilt.
 */
#ifndef RELOAD_RELOAD_PROTOCOL_H
#define RELOAD_RELOAD_PROTOCOL_H

#include "common/report/report.h"

/* It never blocks. Returns 0 or a negative errno, and sets no failure(). */
int reload_send(int socket, const json_t *message);

/* Returns -ETIMEDOUT, or -EPIPE if the other side has gone. A @wait_ms of -1 is for ever. */
int reload_receive(int socket, int wait_ms, json_t **ret);

#endif
