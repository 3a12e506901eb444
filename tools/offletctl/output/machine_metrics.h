/* SPDX-License-Identifier: MIT */
/* All that `offletctl metrics` writes: the series of `stats`, and those of the whole machine. */
#ifndef OUTPUT_MACHINE_METRICS_H
#define OUTPUT_MACHINE_METRICS_H

#include "common/report/report.h"

/*
 * @status is the daemon's, with all tasks, or NULL if it didn't answer. @units and @enabled are
 * from client/unit_states.h.
 */
void export_machine_metrics(FILE *stream, const json_t *status, const json_t *units,
			    json_t *enabled);

#endif
