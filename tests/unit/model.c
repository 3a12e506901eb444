// SPDX-License-Identifier: MIT
#include "unit.h"

#include "model.h"
#include "port.h"

#define SHIFT 24
#define ROUND_OF_POLLS_NS 500

void (*before_shared_access)(void);

static struct model_core *core_of(struct engine *engine)
{
	return (struct model_core *)engine;
}

static u64 counter(const struct model_core *core)
{
	return core->first_tick + (u64)(((u128)core->ns << SHIFT) / core->base.mult);
}

u64 model_ns_at(const struct model_core *core, u64 ticks)
{
	if (ticks <= core->first_tick)
		return 0;
	return (u64)(((u128)(ticks - core->first_tick) * core->base.mult + (1 << SHIFT) - 1) >>
		     SHIFT);
}

/* Firmware reads the counter halfway through a trap. */
static u64 read_through_firmware(struct model_core *core)
{
	u64 ticks;

	core->ns += core->clock_costs.read_ns / 2;
	ticks = counter(core);
	core->ns += core->clock_costs.read_ns / 2;
	return ticks;
}

u64 port_now(struct engine *engine)
{
	core_of(engine)->ns++;
	return read_through_firmware(core_of(engine));
}

void port_prepare(struct engine *engine, struct job *job, u64 start)
{
	core_of(engine)->ns += core_of(engine)->clock_costs.timer_ns;
}

u64 port_call_ticks(struct engine *engine, const struct job *job)
{
	read_through_firmware(core_of(engine));
	/* A held core then clears its timer. */
	core_of(engine)->ns += core_of(engine)->clock_costs.timer_ns;
	return job->call.spent;
}

static void move_to(struct model_core *core, u64 until)
{
	if (core->ns < model_ns_at(core, until))
		core->ns = model_ns_at(core, until);
}

void port_nap(struct engine *engine, u64 until)
{
	struct model_core *core = core_of(engine);

	move_to(core, until);
	if (core->hooks->after_nap)
		core->hooks->after_nap(core);
}

/* A round may have had nothing to poll, and waiting would then crawl along by nanoseconds. */
void port_polled(struct engine *engine, u64 until)
{
	core_of(engine)->ns += core_of(engine)->round_of_polls_ns;
}

u64 port_spin(struct engine *engine, u64 due)
{
	struct model_core *core = core_of(engine);

	if (core->hooks->before_spin)
		core->hooks->before_spin(core);
	read_through_firmware(core); /* the rehearsal's */
	move_to(core, due);
	return read_through_firmware(core);
}

/* As the module does it, in held_start() */
static void attach_next(struct model_core *core)
{
	struct job *newcomer = &core->tasks[core->attached++].job;

	assert_true(model_admit(core, core->attached));
	for (unsigned int i = 0; i < core->attached; i++)
		admission_tell_job(&core->admission, i, &core->tasks[i].job, &core->base);
	engine_attach(&core->engine, newcomer);
}

enum hyplet_reason port_alive(struct engine *engine, u64 now)
{
	struct model_core *core = core_of(engine);

	if (core->hooks->chores)
		core->hooks->chores(core);
	if (core->attached < core->count)
		attach_next(core);
	else
		engine->quit_when_idle = true;
	return HYPLET_OK;
}

static struct port_outcome run_hyplet(struct model_task *task)
{
	struct model_core *core = task->core;
	struct port_call *call = &task->job.call;
	u64 until_ns = core->ns + call->left_ns, from = counter(core);

	if (task->job.interrupt_at < JOB_NEVER / 2 &&
	    model_ns_at(core, task->job.interrupt_at) < until_ns) {
		move_to(core, task->job.interrupt_at);
		call->left_ns = until_ns - core->ns;
		call->spent += counter(core) - from;
		core->ns += core->clock_costs.timer_ns;
		read_through_firmware(core);
		core->interruptions++;
		if (core->hooks->interrupted)
			core->hooks->interrupted(task);
		return (struct port_outcome){ .was_interrupted = true };
	}
	core->ns = until_ns;
	call->spent += counter(core) - from;
	call->is_unfinished = false;
	if (core->hooks->ended)
		return core->hooks->ended(task);
	return (struct port_outcome){ .returned = true };
}

struct port_outcome port_call(struct engine *engine, struct job **caller, u64 start, u64 now_ns)
{
	struct model_task *task = (struct model_task *)*caller;

	assert_false(task->job.call.is_unfinished);
	/* On a real core the call's time and its budget count from @start. */
	assert_true(task->job.on_demand || task->core->ns - model_ns_at(task->core, start) <
						   100 + clock_switch_ns(&task->core->clock_costs));
	task->job.call = (struct port_call){ true, now_ns, task->config.budget_ns, 0 };
	if (task->core->hooks->called)
		task->core->hooks->called(task);
	return run_hyplet(task);
}

struct port_outcome port_resume(struct engine *engine, struct job *job)
{
	struct model_task *task = (struct model_task *)job;

	assert_true(job->call.is_unfinished);
	if (task->core->hooks->resumed)
		task->core->hooks->resumed(task);
	read_through_firmware(task->core);
	task->core->ns += task->core->clock_costs.timer_ns;
	return run_hyplet(task);
}

static void start_afresh(struct model_core *core)
{
	core->ns = 0;
	core->round_of_polls_ns = ROUND_OF_POLLS_NS;
	core->count = 0;
	core->attached = 0;
	core->interruptions = 0;
	core->clock_costs = (struct hyplet_clock_costs){};
	memset(&core->engine, 0, sizeof(core->engine));
	engine_init(&core->engine, &core->base);
}

void model_reset(struct model_core *core, u32 hz, const struct model_hooks *hooks)
{
	core->hooks = hooks;
	core->first_tick = pick(0, 1ULL << 50);
	timebase_init(&core->base, (1000000000ULL << SHIFT) / hz, SHIFT, core->first_tick,
		      pick(0, 1ULL << 50));
	start_afresh(core);
}

void model_reset_beside(struct model_core *core, const struct model_core *other)
{
	core->hooks = other->hooks;
	core->first_tick = other->first_tick;
	core->base = other->base;
	start_afresh(core);
}

/* As the module does it, in boot_nanovisor() */
void model_slow_the_clock(struct model_core *core, const struct hyplet_clock_costs *costs)
{
	core->clock_costs = *costs;
	core->engine.lead = timebase_ticks(&core->base, clock_lead_ns(costs));
}

struct hyplet_config model_periodic(u64 ns, u64 divisor, u64 budget_ns)
{
	return (struct hyplet_config){ .flags = HYPLET_TASK_HAS_HYPLET,
				       .period_ns = ns,
				       .period_divisor = divisor,
				       .phase_ns = pick(0, ns / divisor),
				       .budget_ns = budget_ns };
}

struct model_task *model_add(struct model_core *core, const struct hyplet_config *config,
			     const struct offlet_ops *ops, u64 duration_ns)
{
	struct model_task *task = &core->tasks[core->count];
	struct job_parts parts = { &task->config, ops, &core->base, &task->shared, &task->stats };

	/* The rings' slots are large, and their old contents do no harm. */
	memset(task, 0, offsetof(struct model_task, shared.print_slots));
	memset(&task->shared.edges, 0, offsetof(struct hyplet_edge_queue, slots));
	task->core = core;
	task->index = core->count++;
	task->config = *config;
	assert_int_equal(job_init(&task->job, &task->snapshot, &parts), 0);
	job_limit(&task->job, &(struct hyplet_start){ duration_ns }, &core->base);
	return task;
}

bool model_admit(struct model_core *core, unsigned int count)
{
	memset(&core->admission, 0, sizeof(core->admission));
	for (unsigned int i = 0; i < count; i++)
		admission_add(&core->admission, &core->tasks[i].config, core->tasks[i].job.ops);
	return admission_decide(&core->admission);
}

void model_run(struct model_core *core)
{
	engine_run(&core->engine);
}
