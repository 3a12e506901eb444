/* SPDX-License-Identifier: MIT */
/* What `check` says of a valid circuit: its order, its members' responses and its loops' delays. */
#ifndef TASK_CIRCUIT_PLAN_H
#define TASK_CIRCUIT_PLAN_H

#include <jansson.h>

#include "checked.h"

/* offlet-circuit(5) lists the keys. */
json_t *circuit_plan(const struct checked *checked);

void show_circuit_plan(const json_t *plan);

#endif
