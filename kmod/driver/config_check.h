/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The module's own check of what user space sends it. Each function returns 0 or -EINVAL. Those
 * that may write to their argument also make sure that each of its strings is terminated.
 */
#ifndef DRIVER_CONFIG_CHECK_H
#define DRIVER_CONFIG_CHECK_H

#include "uapi/abi.h"

int configs_check(struct hyplet_config *configs, unsigned int parts, char *why);
int variables_check(struct hyplet_variables *variables);
int columns_check(const struct hyplet_variables *columns, const char *offlet, char *why);

#endif
