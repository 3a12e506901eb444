/* SPDX-License-Identifier: MIT */
/* The engine's boundary on a model of a core; see model.h. */
#ifndef TESTS_PORT_H
#define TESTS_PORT_H

#include "engine/engine.h"

u64 port_now(struct engine *engine);
u64 port_spin(struct engine *engine, u64 due);
void port_nap(struct engine *engine, u64 until);
void port_polled(struct engine *engine, u64 until);
enum hyplet_reason port_alive(struct engine *engine, u64 now);
void port_prepare(struct engine *engine, struct job *job, u64 start);
u64 port_call_ticks(struct engine *engine, const struct job *job);
struct port_outcome port_call(struct engine *engine, struct job **caller, u64 start, u64 now_ns);
struct port_outcome port_resume(struct engine *engine, struct job *job);

#define port_warm(engine, job) true
#define port_was_interrupted(outcome) ((outcome).was_interrupted)
#define port_explain(job, syndrome, pc, fault) ((fault)->reason = HYPLET_RUNAWAY)
#define port_unload(engine, job) ((job)->call.is_unfinished = false)

#endif
