// SPDX-License-Identifier: GPL-2.0-only
/* A held core's life: run the engine, outlive a faulty offlet, and watch that Linux lives. */
#include "port.h"

#define SIGN_OF_LIFE_MS 250

u64 linux_heartbeat own_cache_line;

static void __noreturn leave(struct nanovisor *nanovisor)
{
	/* Pairs with the acquire in core_phase(): Linux sees all that this core did. */
	smp_store_release(&nanovisor->phase, NANOVISOR_LEAVING);
	arch_core_leave(&nanovisor->arch);
}

void __noreturn nanovisor_main(struct arch_core *core, bool can_preempt)
{
	struct nanovisor *nanovisor = container_of(core, struct nanovisor, arch);

	nanovisor->can_preempt = can_preempt;
	nanovisor->beat_seen_at = arch_counter();
	/* Pairs with the acquire in core_phase(). */
	smp_store_release(&nanovisor->phase, NANOVISOR_UP);
	/* With no timer a nap would never end, so just wait to be sent away. */
	while (!can_preempt && !READ_ONCE(nanovisor->halt))
		cpu_relax();
	if (can_preempt)
		engine_run(&nanovisor->engine);
	leave(nanovisor);
}

/* An offlet or a GPIO driver has faulted in kernel mode. The stack is fresh, so start again. */
void __noreturn nanovisor_recover(struct arch_core *core, u64 pc, u64 address)
{
	struct nanovisor *nanovisor = container_of(core, struct nanovisor, arch);
	struct job *job = nanovisor->engine.running;

	if (job) {
		struct hyplet_fault fault = {
			.reason = HYPLET_OFFLET_FAULT,
			.time_ns = clock_time_ns(&job->clock, arch_counter()),
			.pc = pc,
			.address = address,
		};

		/* It may be a probe on the GPIO driver, so leave the outputs to Linux. */
		job->pins_broken = true;
		engine_fail(&nanovisor->engine, job, &fault);
		engine_run(&nanovisor->engine);
	}
	leave(nanovisor);
}

enum hyplet_reason port_alive(struct engine *engine, u64 now)
{
	struct nanovisor *nanovisor = nanovisor_of(engine);
	u64 beat = READ_ONCE(linux_heartbeat);

	if (READ_ONCE(nanovisor->halt)) {
		if (!engine->count)
			leave(nanovisor);
		return HYPLET_LINUX_GONE;
	}
	/* Nothing says whose write it was, so no task's outputs can be trusted. */
	if (arch_take_bus_error())
		return HYPLET_BUS_ERROR;
	if (beat != nanovisor->beat_seen) {
		nanovisor->beat_seen = beat;
		nanovisor->beat_seen_at = now;
		if (beat - nanovisor->sign_of_life >= SIGN_OF_LIFE_MS)
			WRITE_ONCE(nanovisor->sign_of_life, beat);
	}
	if (now - nanovisor->beat_seen_at > nanovisor->heartbeat_timeout)
		return HYPLET_LINUX_GONE;
	return HYPLET_OK;
}

void nanovisor_catch_up(void)
{
	arch_catch_up_with_linux();
}
