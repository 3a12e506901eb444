/* SPDX-License-Identifier: MIT */
/* A call of a hyplet in the simulator: what its services lead to, and how a fault ends it. */
#ifndef SIM_SIM_CALL_H
#define SIM_SIM_CALL_H

#include "local/local_task.h"

/* Put these around a run. A hyplet whose ring is filling up waits while @drain empties it. */
void sim_calls_begin(void (*drain)(void), size_t hyplet_count);
void sim_calls_end(void);

/* Call @task's hyplet at the time @start_ns, with @now_ns as its first argument. */
struct port_outcome sim_call(struct local_task *task, u64 start_ns, u64 now_ns);

/* Say why the latest call didn't return. */
void sim_call_explain(struct hyplet_fault *fault);

/* The engine is letting go of @task. */
void sim_call_task_has_ended(struct local_task *task);

/* How long the latest call waited on the clock. Nothing else in a simulated call takes time. */
u64 sim_call_spent_ns(void);

#endif
