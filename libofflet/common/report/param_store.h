/* SPDX-License-Identifier: MIT */
/*
 * Reads the values that `offletctl set --save` keeps. Only offletd writes them. Each task or whole
 * circuit has one file, its *store*, whose format offletd(8) describes. Later releases must read
 * it.
 */
#ifndef REPORT_PARAM_STORE_H
#define REPORT_PARAM_STORE_H

#include "common/util/text.h"
#include "report.h"

#define PARAM_STORE_PARENT "/var/lib/offlet"
#define PARAM_STORE_DIRECTORY PARAM_STORE_PARENT "/saved"
#define PARAM_STORE_ENDING ".json"
#define PARAM_STORE_VERSION 1

/* For these, @task is the name of a lone task or of a whole circuit. */
struct text param_store_path(const char *task);

/* *@ret gets NULL if nothing is saved. A store that is damaged, or of a later version, fails. */
int param_store_read(const char *task, json_t **ret);

/* The key of a parameter of the task or member @name: "speed", or for rover:loop "loop.speed" */
struct text param_store_key(const char *name, const char *param);

/* A new object of each key of @store with its number */
json_t *param_store_values(const json_t *store);

/* Fills in "saved_params" of a task's, a member's or a circuit's report, from its store. */
void param_store_add_to_report(json_t *report);

/* A new array with the task, origin, params and error of every store */
json_t *param_store_list(void);

#endif
