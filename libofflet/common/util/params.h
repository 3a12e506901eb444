/* SPDX-License-Identifier: MIT */
/* A change to a hyplet's parameters, from what a person typed. */
#ifndef UTIL_PARAMS_H
#define UTIL_PARAMS_H

#include "uapi/abi.h"

/* Add @name = @value to @set, if @params has that name and @set doesn't yet. */
int params_stage(struct hyplet_set *set, const struct hyplet_variables *params, const char *name,
		 const char *value);

#endif
