// SPDX-License-Identifier: GPL-2.0-only
/* Hold a core and give it back. Nothing that a core might still touch is ever freed. */
#include "core.h"

#include <linux/cpu.h>
#include <linux/delay.h>
#include <linux/module.h>

#include "engine/costs.h"
#include "notify.h"
#include "raw_clock.h"
#include "support/support.h"

/* Well over the longest budget and grace, during which a core can't answer */
#define SILENCE_MS 4000

static unsigned int heartbeat_ms = 1000;
module_param(heartbeat_ms, uint, 0644);
MODULE_PARM_DESC(heartbeat_ms, "How long Linux may hang before newly held cores fail their tasks");

static struct core *cores[HYPLET_MAX_CPUS];
static DECLARE_BITMAP(vetoed, HYPLET_MAX_CPUS);
static int veto_state, learn_state;

struct core *core_find(unsigned int cpu)
{
	return cpu < HYPLET_MAX_CPUS ? READ_ONCE(cores[cpu]) : NULL;
}

struct core *core_find_held(unsigned int cpu, char *why)
{
	struct core *core = core_find(cpu);

	if (core && core->state == HYPLET_CORE_HELD)
		return core;
	refuse(why, -ENODEV, "CPU %u is not held", cpu);
	return NULL;
}

/* Linux calls this before it starts a core. It must not start one that is running our code. */
static int veto_online(unsigned int cpu)
{
	if (cpu < HYPLET_MAX_CPUS && test_bit(cpu, vetoed))
		return -EBUSY;
	return 0;
}

static int learn_cpu(unsigned int cpu)
{
	arch_learn_cpu(cpu);
	return 0;
}

static bool is_online(unsigned int cpu)
{
	return cpu < nr_cpu_ids && cpu_online(cpu);
}

static enum nanovisor_phase core_phase(const struct core *core)
{
	/* Pairs with the releases in nanovisor.c. */
	return smp_load_acquire(&core->nanovisor->phase);
}

static bool is_up(const void *core)
{
	return core_phase(core) != NANOVISOR_BOOTING;
}

static bool has_ended(const void *job)
{
	return job_has_ended(job);
}

static bool has_left(const void *subject)
{
	const struct core *core = subject;

	return core_phase(core) == NANOVISOR_LEAVING && arch_core_has_left(&core->nanovisor->arch);
}

/* Counts sleeps rather than time, so that a pause of the whole machine strands nothing. */
static bool wait_for(const void *subject, bool (*done)(const void *))
{
	for (unsigned int waited_us = 0; waited_us < SILENCE_MS * USEC_PER_MSEC;) {
		/* Most waits are short, so look often at first. */
		unsigned int us = waited_us < 2000 ? 200 : 2000;

		if (done(subject))
			return true;
		usleep_range(us, us + us / 4);
		waited_us += us;
	}
	return done(subject);
}

void core_strand(struct core *core, const char *cause)
{
	if (core->nanovisor)
		WRITE_ONCE(core->nanovisor->halt, true);
	if (core->state != HYPLET_CORE_STRANDED)
		pr_err("CPU %u is stranded: %s\n", core->cpu, cause);
	core->state = HYPLET_CORE_STRANDED;
	strscpy(core->why, cause, sizeof(core->why));
	notify_state_change();
}

static int strand_and_refuse(struct core *core, const char *cause, char *why)
{
	core_strand(core, cause);
	return refuse(why, -ETIMEDOUT, "CPU %u is stranded: %s; only a reboot recovers it",
		      core->cpu, cause);
}

u64 core_progress(const struct core *core)
{
	if (!core->nanovisor)
		return 0;
	return READ_ONCE(core->nanovisor->engine.progress);
}

void core_describe(struct hyplet_core *request)
{
	const struct core *core = core_find(request->cpu);

	*request = (struct hyplet_core){ .cpu = request->cpu };
	if (!core)
		return;
	request->flags = core->flags;
	request->state = core->state;
	request->progress = core_progress(core);
	strscpy(request->why, core->why, sizeof(request->why));
}

int core_claim(struct hyplet_core *request)
{
	struct core *core = core_find(request->cpu);
	int err;

	if (request->cpu >= HYPLET_MAX_CPUS || request->flags & ~HYPLET_CORE_FLAGS)
		return -EINVAL;
	if (!core) {
		err = arch_core_check(request->cpu, request->flags & HYPLET_CORE_RESERVED,
				      request->why);
		if (err)
			return err;
		core = memory_alloc(sizeof(*core));
		if (!core)
			return -ENOMEM;
		core->cpu = request->cpu;
		core->state = HYPLET_CORE_CLAIMED;
		core->flags = request->flags & HYPLET_CORE_RESERVED;
		if (is_online(core->cpu))
			core->flags = HYPLET_CORE_WAS_ONLINE;
		__module_get(THIS_MODULE);
		WRITE_ONCE(cores[core->cpu], core);
	}
	core->flags = (core->flags & ~HYPLET_CORE_KEEP) | (request->flags & HYPLET_CORE_KEEP);
	notify_state_change();
	return 0;
}

/* The hotplug lock keeps Linux from starting the core between the look and the veto. */
static int forbid_onlining(struct core *core, char *why)
{
	bool online;

	cpus_read_lock();
	online = is_online(core->cpu);
	if (!online)
		set_bit(core->cpu, vetoed);
	cpus_read_unlock();
	if (online)
		return refuse(why, -EBUSY, "Linux is still running on CPU %u", core->cpu);
	return 0;
}

static void free_nanovisor(struct core *core)
{
	struct nanovisor *nanovisor = core->nanovisor;

	WRITE_ONCE(core->nanovisor, NULL);
	if (nanovisor)
		arch_core_free(&nanovisor->arch);
	memory_free(nanovisor);
	clear_bit(core->cpu, vetoed);
}

static int boot_nanovisor(struct core *core, char *why)
{
	struct nanovisor *nanovisor = memory_alloc(sizeof(*nanovisor));
	int err;

	if (!nanovisor)
		return -ENOMEM;
	engine_init(&nanovisor->engine, &timebase);
	nanovisor->engine.lead = timebase_ticks(&timebase, clock_lead_ns(&clock_costs));
	nanovisor->engine.catch_up = nanovisor_catch_up;
	nanovisor->heartbeat_timeout =
		timebase_ticks(&timebase, max(heartbeat_ms, 100U) * (u64)NSEC_PER_MSEC);
	WRITE_ONCE(core->nanovisor, nanovisor);
	err = arch_core_prepare(&nanovisor->arch, core->cpu, core->flags & HYPLET_CORE_RESERVED,
				why);
	if (err)
		return err;
	return arch_core_start(&nanovisor->arch, why);
}

int core_start(struct core *core, char *why)
{
	int err;

	if (core->state == HYPLET_CORE_HELD)
		return 0;
	if (core->state == HYPLET_CORE_STRANDED)
		return refuse(why, -EIO, "CPU %u is stranded: %s", core->cpu, core->why);
	err = forbid_onlining(core, why);
	if (!err)
		err = boot_nanovisor(core, why);
	if (err) {
		free_nanovisor(core);
		return err;
	}
	if (!wait_for(core, is_up))
		return strand_and_refuse(core, "firmware started it, but it never reported", why);

	arch_core_started(&core->nanovisor->arch);
	core->state = HYPLET_CORE_HELD;
	core->progress_beat = READ_ONCE(linux_heartbeat);
	notify_state_change();
	if (core->nanovisor->can_preempt)
		return 0;

	err = core_stop(core, why);
	if (err)
		return err;
	return refuse(
		why, -EOPNOTSUPP,
		"the timer's interrupt doesn't reach CPU %u, so no budget could be enforced; use `runtime: thread`",
		core->cpu);
}

int core_stop(struct core *core, char *why)
{
	if (!core->nanovisor)
		return 0;
	if (core->state == HYPLET_CORE_STRANDED)
		return refuse(why, -EIO, "CPU %u is stranded: %s; only a reboot recovers it",
			      core->cpu, core->why);
	if (core->slots)
		return refuse(why, -EBUSY, "tasks still run on CPU %u; stop them first", core->cpu);
	WRITE_ONCE(core->nanovisor->halt, true);
	if (!wait_for(core, has_left))
		return strand_and_refuse(core, "it didn't power off when told to", why);
	free_nanovisor(core);
	core->state = HYPLET_CORE_CLAIMED;
	notify_state_change();
	return 0;
}

int core_forget(struct core *core, char *why)
{
	if (core->nanovisor)
		return refuse(why, -EBUSY, "CPU %u is still held", core->cpu);
	WRITE_ONCE(cores[core->cpu], NULL);
	memory_free(core);
	module_put(THIS_MODULE);
	notify_state_change();
	return 0;
}

int core_await_end(struct core *core, const struct job *job)
{
	if (job_has_ended(job))
		return 0;
	if (core->state != HYPLET_CORE_HELD)
		return -EIO;
	if (wait_for(job, has_ended))
		return 0;
	core_strand(core, "it stopped reporting");
	return -ETIMEDOUT;
}

bool cores_check(void)
{
	u64 beat = READ_ONCE(linux_heartbeat);
	bool any_held = false;
	struct core *core;
	unsigned int cpu;

	for_each_core(core, cpu) {
		u64 sign;

		if (core->state != HYPLET_CORE_HELD)
			continue;
		any_held = true;
		sign = READ_ONCE(core->nanovisor->sign_of_life);
		if (core->progress_seen != sign) {
			core->progress_seen = sign;
			core->progress_beat = beat;
		} else if (beat - core->progress_beat > SILENCE_MS) {
			core_strand(core, "it stopped reporting");
		}
	}
	return any_held;
}

void cores_halt(void)
{
	struct core *core;
	unsigned int cpu;

	for_each_core(core, cpu)
		if (READ_ONCE(core->nanovisor))
			WRITE_ONCE(core->nanovisor->halt, true);
}

int cores_init(void)
{
	timebase_measure();
	veto_state =
		cpuhp_setup_state_nocalls(CPUHP_BP_PREPARE_DYN, "offlet:veto", veto_online, NULL);
	if (veto_state < 0)
		return veto_state;
	learn_state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "offlet:learn", learn_cpu, NULL);
	if (learn_state < 0) {
		cpuhp_remove_state_nocalls(veto_state);
		return learn_state;
	}
	return 0;
}

void cores_exit(void)
{
	cpuhp_remove_state_nocalls(learn_state);
	cpuhp_remove_state_nocalls(veto_state);
}
