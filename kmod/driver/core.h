/* SPDX-License-Identifier: GPL-2.0-only */
/* Linux's record of a core that it has given up. Callers hold hyplet_lock. */
#ifndef DRIVER_CORE_H
#define DRIVER_CORE_H

#include "nanovisor/nanovisor.h"

struct core {
	unsigned int cpu;
	u32 flags;
	enum hyplet_core_state state;
	struct nanovisor *nanovisor; /* while the core may be running it */
	unsigned long slots; /* a bit for each task; its number chooses the task's ASID */
	u64 progress_seen;
	u64 progress_beat; /* Linux's heartbeat when progress_seen last changed */
	char why[HYPLET_WHY_SIZE]; /* it is stranded */
};

int cores_init(void);
void cores_exit(void);
struct core *core_find(unsigned int cpu);
struct core *core_find_held(unsigned int cpu, char *why); /* or NULL, and why */

#define for_each_core(core, cpu)                    \
	for (cpu = 0; cpu < HYPLET_MAX_CPUS; cpu++) \
		if (!((core) = core_find(cpu))) {   \
		} else

/* A number that a held core raises every millisecond or so, for as long as it lives */
u64 core_progress(const struct core *core);

void core_describe(struct hyplet_core *request);

/* A core's life: it is claimed, unplugged by the daemon, started, stopped, replugged, forgotten. */
int core_claim(struct hyplet_core *request);
int core_start(struct core *core, char *why);
int core_stop(struct core *core, char *why);
int core_forget(struct core *core, char *why);

/* Give up on a core that doesn't answer. Nothing that it might touch is freed until a reboot. */
void core_strand(struct core *core, const char *cause);

/* Wait for a job that has been told to stop. A core that doesn't end it is stranded. */
int core_await_end(struct core *core, const struct job *job);

/* Strand every core that has stopped reporting. Returns whether any core is held. */
bool cores_check(void);

/* From any context, without the lock: tell every held core to make its outputs safe and leave. */
void cores_halt(void);

#endif
