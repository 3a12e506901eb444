/* SPDX-License-Identifier: MIT */
/* What `offletctl doctor` looks at. It only reads. */
#ifndef VERBS_DOCTOR_CHECKS_H
#define VERBS_DOCTOR_CHECKS_H

#include "common/machine/machine.h"
#include "common/report/report.h"

/*
 * Append an object to @results for each finding. It has the keys "check", "reason", "remedy" and
 * "verdict", which is "ok", "warn" or "fail".
 */
int doctor_examine(const struct machine *machine, json_t *results);

#endif
