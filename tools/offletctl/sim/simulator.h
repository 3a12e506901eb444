/* SPDX-License-Identifier: MIT */
/*
 * The engine on a clock that jumps from one event to the next, with any number of tasks up to
 * PORT_MAX_JOBS. It knows nothing of files: what the tasks' pins and rings lead to is its caller's
 * business. A process has one simulator.
 */
#ifndef SIM_SIMULATOR_H
#define SIM_SIMULATOR_H

#include "engine/engine.h"
#include "local/local_task.h"

/* How finely a waiting offlet sees its own time-outs. It sees its inputs' edges exactly. */
#define SIM_POLL_EVERY_NS 1000

/* What surrounds the tasks */
struct sim_world {
	/*
	 * Bring the inputs up to the time @ns, which the clock is about to reach. Returns @ns, or
	 * an earlier time that it has passed to simulator_end_at().
	 */
	u64 (*advance)(u64 ns);

	/* When a waiting offlet must next look at the inputs that no output drives; or JOB_NEVER */
	u64 (*next_change_ns)(void);

	/* Empty the tasks' rings. This may come in the middle of a hyplet's call. */
	void (*drain)(void);

	/* It comes every few cycles, between two of them. It has to empty the rings as well. */
	void (*chores)(void);
};

/* Set the clock to 0, with no tasks. */
void simulator_init(const struct sim_world *world);

enum sim_role {
	SIM_SUBJECT, /* what the simulation is for */
	SIM_PLANT, /* part of its world: it goes first, and runs until the last subject ends */
};

/* @task comes from local_task_init(), has a period, and has the drivers of its pins filled in. */
int simulator_add(struct local_task *task, enum sim_role role);

/*
 * Run until every task has ended and has its outputs safe. A hyplet's fault fails its own task, or
 * its circuit, and the others go on. But a plant's failure ends every task at once.
 */
void simulator_run(void);

u64 simulator_now_ns(void);

/*
 * For the world's advance(): end each subject at @ns, as the end of its duration would, but give up
 * a reading that is not done by then.
 */
void simulator_end_at(u64 ns);

/* For the world's advance(), if it can't go on: end each task at once, with no failure. */
_Noreturn void simulator_abort(void);

/* For a pin's driver: an output has just changed a line that an offlet may be polling. */
void simulator_note_edge(void);

/* The rest is for port.h. */
void simulator_move_to(struct engine *engine, u64 ns);
void simulator_move_to_next_poll(struct engine *engine, u64 next_deadline_ns);
void simulator_do_chores(void);

#endif
