/* SPDX-License-Identifier: MIT */
/* What the daemon and offletctl both do with a struct hyplet_trace. */
#ifndef REPORT_TRACES_H
#define REPORT_TRACES_H

#include "common/util/util.h"
#include "uapi/trace.h"

/* One with no cycles, and with room for the largest; or NULL. The caller frees it. */
struct hyplet_trace *trace_new(void);

size_t trace_bytes(const struct hyplet_trace *trace);

/*
 * For a trace from another process: whether its counts fit in its @bytes, and its types are known.
 * If so, its names are terminated too.
 */
bool trace_make_sound(struct hyplet_trace *trace, size_t bytes);

/*
 * Of the traces of a circuit's members, one stands for the circuit. To find it, start with an
 * empty *@best, and call this with each in *@next. It swaps the two if *@next tells more.
 */
void trace_keep_better(struct hyplet_trace **best, struct hyplet_trace **next);

/* Fails with the reason why a task or circuit has no trace. @has_recorder is of any part of it. */
int trace_explain_absence(const struct hyplet_config *config, bool has_recorder, bool has_ended);

#endif
