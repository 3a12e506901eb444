/* SPDX-License-Identifier: MIT */
/* The part of StopTask that needs nothing of systemd. */
#ifndef OFFLETD_STOP_H
#define OFFLETD_STOP_H

/* Stops the task that @word means, if any. Its core is left for sync_tasks_and_cores(). */
int stop_outputs_first(const char *word);

#endif
