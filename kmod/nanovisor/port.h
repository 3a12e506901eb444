/* SPDX-License-Identifier: GPL-2.0-only */
/* The engine's boundary on a held core; engine/engine.h lists it. */
#ifndef NANOVISOR_PORT_H
#define NANOVISOR_PORT_H

#include "nanovisor.h"
#include "warming.h"

enum hyplet_reason port_alive(struct engine *engine, u64 now);

static __always_inline bool port_warm(struct engine *engine, struct job *job)
{
	return nanovisor_warm(&job->call);
}

static __always_inline struct nanovisor *nanovisor_of(struct engine *engine)
{
	return container_of(engine, struct nanovisor, engine);
}

static __always_inline u64 port_now(struct engine *engine)
{
	return arch_counter();
}

static __always_inline u64 port_spin(struct engine *engine, u64 due)
{
	return arch_spin(due);
}

static __always_inline void port_nap(struct engine *engine, u64 until)
{
	arch_sleep(until);
}

static __always_inline void port_polled(struct engine *engine, u64 until)
{
}

#define LOADED_FROM_ENGINE \
	((long)offsetof(struct nanovisor, loaded) - (long)offsetof(struct nanovisor, engine))

static __always_inline void load_memory_of(struct engine *engine, struct job *job)
{
	arch_load_memory(engine, LOADED_FROM_ENGINE, &job->call.frame);
}

static __always_inline void port_prepare(struct engine *engine, struct job *job, u64 start)
{
	load_memory_of(engine, job);
	arch_prepare_call(&job->call.frame, start, job->interrupt_at);
}

static __always_inline struct port_outcome port_call(struct engine *engine, struct job **job,
						     u64 start, u64 now_ns)
{
	struct port_outcome outcome;

	(*job)->call.frame.start = start;
	outcome = arch_call(&(*job)->call.frame, (long)now_ns, (*job)->io.args);
	*job = container_of(outcome.frame, struct job, call.frame);
	return outcome;
}

#define PORT_HAS_WARM_PATH

static __always_inline void port_rehearse(const struct job *job, u64 due)
{
	const struct rehearsal *rehearsal = &job->call.rehearsal;

	arch_rehearse(rehearsal->touches, rehearsal->end, due - rehearsal->ends_before);
}

static __always_inline void port_rehearse_edge(const struct job *job, u64 due)
{
	const struct rehearsal *rehearsal = &job->call.rehearsal;

	arch_rehearse(rehearsal->touches, rehearsal->engine_end, due - rehearsal->ends_before);
}

static __always_inline struct port_outcome port_call_at(struct engine *engine, struct job **caller,
							u64 due)
{
	struct job *job = *caller;
	struct port_outcome outcome;

	static_assert(offsetof(struct job, start_ns) == offsetof(struct job, start) + sizeof(u64));
	outcome = arch_call_at(&job->call.frame, due, job->io.args, &job->clock, &job->start,
			       &job->shared->now_ns);
	*caller = container_of(outcome.frame, struct job, call.frame);
	return outcome;
}

static __always_inline void port_call_is_over(struct engine *engine)
{
	arch_call_is_over();
}

static __always_inline bool port_was_interrupted(struct port_outcome outcome)
{
	return arch_was_interrupted(outcome);
}

static __always_inline struct port_outcome port_resume(struct engine *engine, struct job *job)
{
	load_memory_of(engine, job);
	return arch_resume(&job->call.frame, job->interrupt_at);
}

static __always_inline u64 port_call_ticks(struct engine *engine, const struct job *job)
{
	return arch_call_ticks(&job->call.frame);
}

static __always_inline void port_explain(struct job *job, u64 syndrome, u64 pc,
					 struct hyplet_fault *fault)
{
	arch_explain(&job->call.frame, syndrome, pc, fault);
	/* With short budgets, runaways alone would trace the hyplet's path for anyone. */
	if (job->call.frame.is_secret) {
		job->call.secret_fault = *fault;
		fault->pc = 0;
		fault->address = 0;
	}
}

static __always_inline void port_unload(struct engine *engine, struct job *job)
{
	arch_forget_loaded(&nanovisor_of(engine)->loaded);
	arch_unload_memory(&job->call.frame);
}

#endif
