/* SPDX-License-Identifier: MIT */
/* The engine's admission, done from task files alone, with no board and no daemon. */
#ifndef TASK_ADMIT_FILES_H
#define TASK_ADMIT_FILES_H

#include "checked.h"

/*
 * Admits the tasks of each core as if all the @files, which must be valid, ran at once. A refusal
 * becomes an error in the culprit's file, and success fills in each response_ns. A line that has
 * not been resolved counts as one of the cheapest driver's. Fails only without memory.
 */
int admit_files(struct checked *const *files, size_t count);

#endif
