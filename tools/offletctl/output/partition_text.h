/* SPDX-License-Identifier: MIT */
/* The "partition" of the daemon's status, in words. Each text is safe to show. */
#ifndef OUTPUT_PARTITION_TEXT_H
#define OUTPUT_PARTITION_TEXT_H

#include "terminal.h"

/* "hart 3 is running, and has restarted Linux once, after a panic" */
struct text partition_text(const json_t *partition);

/* "cause; remedy" for whatever is wrong with it, or "" */
struct text partition_complaint(const json_t *partition);

/* Both, for `status`. With a JSON null or none, it shows nothing. */
void show_partition(const json_t *partition);

#endif
