// SPDX-License-Identifier: MIT
#include "simulator.h"

#include <setjmp.h>

#include "engine/roster.h"
#include "sim_call.h"

/* How finely a waiting offlet sees its own time-outs. It sees its inputs' edges exactly. */
#define POLL_EVERY_NS 1000

/* Without this, time would stand still for a hyplet that keeps asking to be called at once. */
#define LEAST_WAIT_NS 100

/* The chores empty the rings, long before an offlet could fill them. */
#define CHORES_EVERY_CYCLES 16
#define LONGEST_CHORES_GAP_NS (NSEC_PER_SEC / 100)

static struct simulator {
	struct engine engine;
	const struct sim_world *world;
	struct local_task *tasks[PORT_MAX_JOBS];
	size_t task_count;
	bool has_hyplets;
	u64 now_ns;
	u64 end_ns; /* see simulator_end_at() */
	jmp_buf on_abort;
} sim;

void simulator_init(const struct sim_world *world)
{
	const struct timebase base = local_timebase();
	struct engine *engine = &sim.engine;

	sim = (struct simulator){ .world = world, .end_ns = JOB_NEVER };
	engine_init(engine, &base);
	engine->quit_when_idle = true;
	engine->least_wait = LEAST_WAIT_NS;
	engine->chores_every = LONGEST_CHORES_GAP_NS;

	/* Nothing takes time here, so there is nothing to be early for. */
	engine->poll_guard = 0;
	engine->spin_below = 0;
	engine->nap_margin = 0;
	engine->least_margin = 0;
}

int simulator_add(struct local_task *task)
{
	u64 period_ns = task->config.period_ns / task->config.period_divisor;

	if (sim.task_count == PORT_MAX_JOBS)
		return fail(-ENOSPC, "a simulation can have at most %d tasks", PORT_MAX_JOBS);
	sim.tasks[sim.task_count++] = task;
	if (task->hyplet)
		sim.has_hyplets = true;
	if (sim.engine.chores_every > CHORES_EVERY_CYCLES * period_ns)
		sim.engine.chores_every = CHORES_EVERY_CYCLES * period_ns;
	debounce_install(&task->job, &task->config, &sim.engine.base);
	engine_attach(&sim.engine, &task->job);
	return 0;
}

/*
 * The engine takes in one job at each round of chores. A round for each, before the clock moves,
 * lets them all start at time 0.
 */
static void run_engine(void)
{
	for (size_t i = 0; i < sim.task_count; i++)
		roster_chores(&sim.engine, sim.now_ns);
	/* A signal may have stopped every task already. */
	if (sim.engine.count)
		engine_run(&sim.engine);
}

void simulator_run(void)
{
	if (sim.has_hyplets)
		sim_calls_begin(sim.world->drain);
	if (!setjmp(sim.on_abort))
		run_engine();
	sim_calls_end();

	for (size_t i = 0; i < sim.task_count; i++) {
		struct local_task *task = sim.tasks[i];

		if (!job_has_ended(&task->job))
			roster_end(&sim.engine, &task->job);
		local_task_finish(task, task->job.ended_at);
	}
}

_Noreturn void simulator_abort(void)
{
	longjmp(sim.on_abort, 1);
}

static void end_job_at(struct job *job, u64 ns)
{
	if (job->stopping || ns >= job->end)
		return;
	job->end = ns;
	job->finish_at = ns;
	if (job->phase == JOB_TIMED && job->due >= ns) {
		job->step = JOB_FINISH;
		job->due = ns;
	}
}

void simulator_end_at(u64 ns)
{
	sim.end_ns = ns;
	for (size_t i = 0; i < sim.task_count; i++)
		end_job_at(&sim.tasks[i]->job, ns);
}

u64 simulator_now_ns(void)
{
	return sim.now_ns;
}

void simulator_move_to(u64 ns)
{
	if (ns < sim.now_ns)
		ns = sim.now_ns;
	sim.now_ns = sim.world->advance(ns);
}

/* Returns whether there were any. */
static bool end_waiting_jobs(void)
{
	bool found = false;

	for (size_t i = 0; i < sim.task_count; i++) {
		struct job *job = &sim.tasks[i]->job;

		if (job->phase == JOB_WAITING) {
			roster_end(&sim.engine, job);
			found = true;
		}
	}
	return found;
}

/* Every waiting offlet has had a look, and none will see anything new until time moves. */
void simulator_move_to_next_poll(u64 next_deadline_ns)
{
	u64 next_ns = sim.now_ns + POLL_EVERY_NS;
	u64 change_ns = sim.world->next_change_ns();

	if (sim.now_ns >= sim.end_ns && end_waiting_jobs())
		return;
	if (sim.now_ns < sim.end_ns && next_ns > sim.end_ns)
		next_ns = sim.end_ns;
	if (next_ns > change_ns)
		next_ns = change_ns;
	if (next_ns > next_deadline_ns)
		next_ns = next_deadline_ns;
	simulator_move_to(next_ns);
}

void simulator_do_chores(void)
{
	sim.world->chores();
}
