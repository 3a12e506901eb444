/* SPDX-License-Identifier: MIT */
/* A change to a hyplet's parameters, from what a person typed. */
#ifndef UTIL_PARAMS_H
#define UTIL_PARAMS_H

#include <stdint.h>

#include "uapi/abi.h"

/* 0 if @param has no range, or if @bits, which is of the parameter's type, is inside it. */
int params_check_range(const struct hyplet_variable *param, uint64_t bits);

/*
 * Add @name = @value to @set, if @params has that name and @set doesn't yet. Refuses a number of
 * the wrong type, one outside the range, and any number for a parameter that a wire feeds. That
 * refusal points to the wire in @file, the task's.
 */
int params_stage(struct hyplet_set *set, const struct hyplet_variables *params, const char *file,
		 const char *name, const char *value);

#endif
