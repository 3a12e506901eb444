/* SPDX-License-Identifier: MIT */
/* Keeping a thread task's outputs between two runs. */
#ifndef RUNNERS_THREAD_KEEP_H
#define RUNNERS_THREAD_KEEP_H

#include <stdbool.h>

/*
 * With @keep set before a clean stop, this process's thread task leaves its outputs claimed and
 * safe, for its next run to take over. Clearing it, even after the stop, releases them at once.
 * Safe in a signal handler.
 */
void thread_keep_outputs(bool keep);

#endif
