/* SPDX-License-Identifier: MIT */
/* The folder of a partition's files. They only work as a set, so all change or none does. */
#ifndef PARTITION_OUTPUT_FOLDER_H
#define PARTITION_OUTPUT_FOLDER_H

#include "partition_plan.h"

extern const char *const built_names[BUILT_FILES];

/* Makes @folder if need be. It removes an earlier file of a kind that @plan doesn't have. */
int output_folder_write(const char *folder, const struct partition_plan *plan);

#endif
