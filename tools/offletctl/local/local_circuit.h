/* SPDX-License-Identifier: MIT */
/* A circuit whose parts all run in this process: on threads, or in the simulator. */
#ifndef LOCAL_LOCAL_CIRCUIT_H
#define LOCAL_LOCAL_CIRCUIT_H

#include "engine/circuit_setup.h"
#include "local_task.h"
#include "task/checked.h"

/*
 * Join @tasks, one for each of @checked's parts, by its links. Each comes from local_task_init(),
 * has the drivers of its pins filled in, and is not yet attached to an engine. Release *@ret with
 * free(), once no engine has any of them. A lone task needs no circuit, and gets NULL.
 */
int local_circuit_make(const struct checked *checked, struct local_task *const *tasks,
		       struct circuit **ret);

#endif
