/* SPDX-License-Identifier: MIT */
/* The engine on a simulated clock, where each hyplet takes its whole budget. */
#ifndef TESTS_PORT_H
#define TESTS_PORT_H

#include "engine/engine.h"

extern u64 ticks;

enum hyplet_reason port_alive(struct engine *engine, u64 now);
struct port_outcome port_call(struct engine *engine, struct job **caller, u64 start, u64 now_ns);
struct port_outcome port_resume(struct engine *engine, struct job *job);

#define port_now(engine) (++ticks)
#define port_spin(engine, due) (ticks = ticks < (due) ? (due) : ticks)
#define port_nap(engine, until) ((void)port_spin(engine, until))
#define port_polled(engine, until) ((void)0)
#define port_warm(engine, job) true
#define port_prepare(engine, job, start) ((void)0)
#define port_was_interrupted(outcome) ((outcome).was_interrupted)
#define port_explain(job, syndrome, pc, fault) ((fault)->reason = HYPLET_RUNAWAY)
#define port_unload(engine, job) ((void)0)

#endif
