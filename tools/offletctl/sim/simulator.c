// SPDX-License-Identifier: MIT
#include "simulator.h"

#include <setjmp.h>

#include "engine/offlets/builtin.h"
#include "engine/roster.h"
#include "sim_call.h"

/* Without this, time would stand still for a hyplet that keeps asking to be called at once. */
#define LEAST_WAIT_NS 100

/* The chores empty the rings, long before an offlet could fill them. */
#define CHORES_EVERY_CYCLES 16
#define LONGEST_CHORES_GAP_NS (NSEC_PER_SEC / 100)

/* An engine and its tasks */
struct side {
	struct engine engine;
	struct local_task *tasks[PORT_MAX_JOBS];
	size_t task_count;
};

/* A subject whose offlet may wait */
struct waiter {
	const struct job *job;
	u64 (*quiet_until_ns)(const struct offlet_io *io, u64 now_ns); /* NULL if it can't tell */
};

/*
 * The plant has an engine of its own, which runs while the subjects' engine waits for the clock to
 * move. So it goes first at each instant, and its rate has no say in how the subjects are served.
 */
static struct simulator {
	struct side subjects, plant;
	struct waiter waiters[PORT_MAX_JOBS];
	size_t waiter_count;
	const struct sim_world *world;
	size_t hyplet_count;
	u64 now_ns;
	u64 end_ns; /* see simulator_end_at() */
	jmp_buf on_abort;

	u64 plant_next_ns; /* the time that the plant waits for, or JOB_NEVER with no plant */
	u64 plant_limit_ns; /* it may run up to this time, and at it */
	jmp_buf on_plant_pause;
} sim;

static void init_side(struct side *side)
{
	const struct timebase base = local_timebase();
	struct engine *engine = &side->engine;

	engine_init(engine, &base);
	engine->quit_when_idle = true;
	engine->least_wait = LEAST_WAIT_NS;
	engine->chores_every = LONGEST_CHORES_GAP_NS;

	/* Nothing takes time here, so there is nothing to be early for. */
	engine->is_timeless = true;
	engine->poll_guard = 0;
	engine->spin_below = 0;
	engine->nap_margin = 0;
	engine->least_margin = 0;
}

void simulator_init(const struct sim_world *world)
{
	sim = (struct simulator){ .world = world, .end_ns = JOB_NEVER, .plant_next_ns = JOB_NEVER };
	init_side(&sim.subjects);
	init_side(&sim.plant);
}

static void add_waiter(const struct local_task *task)
{
	struct waiter *waiter = &sim.waiters[sim.waiter_count++];

	waiter->job = &task->job;
	/* A debounced input changes some time after its line does, which the offlet can't know. */
	for (u32 i = 0; i < task->config.input_count; i++)
		if (task->config.inputs[i].debounce_ns)
			return;
	waiter->quiet_until_ns = offlet_descriptor_find(task->config.offlet)->quiet_until_ns;
}

int simulator_add(struct local_task *task, enum sim_role role)
{
	struct side *side = role == SIM_PLANT ? &sim.plant : &sim.subjects;
	u64 period_ns = task->config.period_ns / task->config.period_divisor;

	if (side->task_count == PORT_MAX_JOBS)
		return fail(-ENOSPC, "a simulation can have at most %d tasks", PORT_MAX_JOBS);
	side->tasks[side->task_count++] = task;
	if (role == SIM_PLANT)
		sim.plant_next_ns = 0;
	else if (task->job.ops->poll)
		add_waiter(task);
	if (task->hyplet)
		sim.hyplet_count++;
	if (side->engine.chores_every > CHORES_EVERY_CYCLES * period_ns)
		side->engine.chores_every = CHORES_EVERY_CYCLES * period_ns;
	debounce_install(&task->job, &task->config, &side->engine.base);
	engine_attach(&side->engine, &task->job);
	return 0;
}

/*
 * An engine takes in one job at each round of chores. A round for each, before the clock moves,
 * lets them all start at time 0.
 */
static void take_in_jobs(struct side *side)
{
	for (size_t i = 0; i < side->task_count; i++)
		roster_chores(&side->engine, sim.now_ns);
}

static void run_engines(void)
{
	take_in_jobs(&sim.plant);
	take_in_jobs(&sim.subjects);
	/* A signal may have stopped every task already. */
	if (sim.subjects.engine.count)
		engine_run(&sim.subjects.engine);
}

static void finish_tasks(struct side *side)
{
	for (size_t i = 0; i < side->task_count; i++) {
		struct local_task *task = side->tasks[i];

		/* No engine runs any more, so a safe_send can't be waited for. */
		while (!job_has_ended(&task->job)) {
			task->job.stop_by = 0;
			roster_end(&side->engine, &task->job);
		}
		local_task_finish(task, task->job.ended_at);
	}
}

void simulator_run(void)
{
	if (sim.hyplet_count)
		sim_calls_begin(sim.world->drain, sim.hyplet_count);
	if (!setjmp(sim.on_abort))
		run_engines();
	sim_calls_end();
	finish_tasks(&sim.subjects);
	finish_tasks(&sim.plant);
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
	for (size_t i = 0; i < sim.subjects.task_count; i++)
		end_job_at(&sim.subjects.tasks[i]->job, ns);
}

u64 simulator_now_ns(void)
{
	return sim.now_ns;
}

void simulator_note_edge(void)
{
	sim.plant_limit_ns = sim.now_ns;
}

/*
 * If the plant may not reach @ns yet, this jumps out of its engine_run(). An engine that waits has
 * all of its state in its struct, so a later engine_run() goes on from there.
 */
static void move_plant_to(u64 ns)
{
	/* Only a failure ends a part of the plant. */
	if (unlikely(sim.plant.engine.count != sim.plant.task_count))
		simulator_abort();
	if (ns <= sim.plant_limit_ns) {
		sim.now_ns = sim.world->advance(ns);
		if (likely(sim.now_ns == ns))
			return;
		sim.plant_limit_ns = sim.now_ns;
	}
	sim.plant_next_ns = ns;
	longjmp(sim.on_plant_pause, 1);
}

/* Returns @ns, or an earlier time at which the subjects have something to see. */
static u64 run_plant_to(u64 ns)
{
	sim.plant_limit_ns = ns;
	if (setjmp(sim.on_plant_pause))
		return sim.plant_limit_ns;
	move_plant_to(sim.plant_next_ns);
	engine_run(&sim.plant.engine);
	simulator_abort();
}

void simulator_move_to(struct engine *engine, u64 ns)
{
	if (ns < sim.now_ns)
		ns = sim.now_ns;
	if (engine == &sim.plant.engine) {
		move_plant_to(ns);
		return;
	}
	if (ns >= sim.plant_next_ns)
		ns = run_plant_to(ns);
	sim.now_ns = sim.world->advance(ns);
}

/* Returns whether there were any. */
static bool end_waiting_subjects(void)
{
	bool found = false;

	for (size_t i = 0; i < sim.subjects.task_count; i++) {
		struct job *job = &sim.subjects.tasks[i]->job;

		if (job->phase == JOB_WAITING && !job->transfer.is_leaving) {
			roster_end(&sim.subjects.engine, job);
			found = true;
		}
	}
	return found;
}

/*
 * The first of the subjects' coming polls that could make a difference with no edge. Leaving out
 * those before it changes no result: the rest keep their times, and so do the engine's chores.
 */
static u64 next_useful_poll_ns(void)
{
	const struct engine *engine = &sim.subjects.engine;
	u64 until_ns = sim.now_ns + engine->max_poll_gap, left_out = 0;

	if (until_ns > engine->chores_at)
		until_ns = engine->chores_at;
	for (const struct waiter *waiter = sim.waiters; waiter < sim.waiters + sim.waiter_count;
	     waiter++) {
		u64 quiet_ns = sim.now_ns;

		/* A bus sends its `setup` while it warms. */
		if (waiter->job->phase != JOB_WAITING && waiter->job->phase != JOB_WARMING)
			continue;
		if (waiter->quiet_until_ns && waiter->job->phase == JOB_WAITING)
			quiet_ns = waiter->quiet_until_ns(&waiter->job->io, sim.now_ns);
		if (until_ns > quiet_ns)
			until_ns = quiet_ns;
	}
	if (until_ns > sim.now_ns)
		left_out = (until_ns - sim.now_ns - 1) / SIM_POLL_EVERY_NS;
	return sim.now_ns + (left_out + 1) * SIM_POLL_EVERY_NS;
}

/* A bus's edges come at their exact times, which are finer than the polls'. */
static u64 next_bus_edge_ns(void)
{
	u64 first_ns = JOB_NEVER;

	for (size_t i = 0; i < sim.waiter_count; i++) {
		const struct transfer *transfer = &sim.waiters[i].job->transfer;

		if (transfer->config && transfer->next_at > sim.now_ns &&
		    transfer->next_at < first_ns)
			first_ns = transfer->next_at;
	}
	return first_ns;
}

/* Every waiting offlet has had a look, and none will see anything new until time moves. */
void simulator_move_to_next_poll(struct engine *engine, u64 next_deadline_ns)
{
	bool is_plant = engine == &sim.plant.engine;
	/* A plant isn't told of the subjects' edges, so it has to keep looking. */
	u64 next_ns = is_plant ? sim.now_ns + SIM_POLL_EVERY_NS : next_useful_poll_ns();
	u64 change_ns = sim.world->next_change_ns();
	u64 edge_ns = is_plant ? JOB_NEVER : next_bus_edge_ns();

	if (!is_plant && sim.now_ns >= sim.end_ns && end_waiting_subjects())
		return;
	if (sim.now_ns < sim.end_ns && next_ns > sim.end_ns)
		next_ns = sim.end_ns;
	if (next_ns > edge_ns)
		next_ns = edge_ns;
	if (next_ns > change_ns)
		next_ns = change_ns;
	if (next_ns > next_deadline_ns)
		next_ns = next_deadline_ns;
	simulator_move_to(engine, next_ns);
}

void simulator_do_chores(void)
{
	sim.world->chores();
}
