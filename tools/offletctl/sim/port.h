/* SPDX-License-Identifier: MIT */
/* The engine's port to the simulator. engine/engine.h says what each function is for. */
#ifndef SIM_PORT_H
#define SIM_PORT_H

#include "engine/engine.h"
#include "sim_call.h"
#include "simulator.h"

static inline u64 port_now(struct engine *engine)
{
	return simulator_now_ns();
}

/* One move may stop short, where the world has found that the run ends. */
static inline u64 port_spin(struct engine *engine, u64 due)
{
	do {
		simulator_move_to(engine, due);
	} while (simulator_now_ns() < due);
	return simulator_now_ns();
}

static inline void port_nap(struct engine *engine, u64 until)
{
	simulator_move_to(engine, until);
}

static inline void port_polled(struct engine *engine, u64 until)
{
	simulator_move_to_next_poll(engine, until);
}

static inline enum hyplet_reason port_alive(struct engine *engine, u64 now)
{
	simulator_do_chores();
	return HYPLET_OK;
}

/* These jobs take turns, so no call is interrupted. */
static inline bool port_was_interrupted(struct port_outcome outcome)
{
	return false;
}

static inline struct port_outcome port_resume(struct engine *engine, struct job *job)
{
	__builtin_trap();
}

static inline bool port_warm(struct engine *engine, struct job *job)
{
	return true;
}

static inline void port_prepare(struct engine *engine, struct job *job, u64 start)
{
}

static inline struct port_outcome port_call(struct engine *engine, struct job **caller, u64 start,
					    u64 now_ns)
{
	return sim_call(local_task_of(*caller), start, now_ns);
}

static inline u64 port_call_ticks(struct engine *engine, struct job *job)
{
	return sim_call_spent_ns();
}

static inline void port_explain(struct job *job, u64 syndrome, u64 pc, struct hyplet_fault *fault)
{
	sim_call_explain(fault);
}

static inline void port_unload(struct engine *engine, struct job *job)
{
	sim_call_task_has_ended(local_task_of(job));
}

#endif
