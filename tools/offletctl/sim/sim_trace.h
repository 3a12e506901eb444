/* SPDX-License-Identifier: MIT */
/* simulate --trace. Without it no job has a recorder, and a simulation pays nothing for one. */
#ifndef SIM_SIM_TRACE_H
#define SIM_SIM_TRACE_H

#include "output/rows.h"
#include "sim_file.h"

struct sim_trace {
	struct rows rows;
	struct recorder *recorders[HYPLET_MAX_PARTS];
};

/* After sim_file_add(). @path may be none of @taken. Close @trace even after a failure. */
int sim_trace_open(struct sim_trace *trace, struct sim_file *file, const char *path,
		   const char *const *taken);

/* Once the run is over */
int sim_trace_write(struct sim_trace *trace, const struct sim_file *file);
void sim_trace_close(struct sim_trace *trace);

#endif
