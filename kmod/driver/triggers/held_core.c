// SPDX-License-Identifier: GPL-2.0-only
#include "held_core.h"

#include "all.h"
#include "engine/admission.h"
#include "support/support.h"

static bool shares_core(const struct task *other, const struct task *task)
{
	return task_is_live(other) && other->config.cpu == task->config.cpu;
}

static int add_cost(char *why, int used, const struct task *task)
{
	return used + scnprintf(why + used, HYPLET_WHY_SIZE - used, "%.24s %llu ns + ",
				task->config.name, job_cost_ns(&task->config, task->job.ops));
}

/* Refuse a task with the whole sum, so that its author can see which budget to lower. */
static int refuse_with_sum(const struct task *task, const struct admission *sum, char *why)
{
	int used = scnprintf(why, HYPLET_WHY_SIZE,
			     "the worst case doesn't fit on CPU %d: ", task->config.cpu);
	const struct task *other;

	list_for_each_entry(other, &tasks, link)
		if (shares_core(other, task))
			used = add_cost(why, used, other);
	used = add_cost(why, used, task);
	scnprintf(
		why + used, HYPLET_WHY_SIZE - used,
		"reserve %u ns = %llu ns, over the shortest period of %llu ns; lower a budget, or use another cpu",
		ADMISSION_RESERVE_NS, sum->cost_ns + ADMISSION_RESERVE_NS, sum->shortest_ns);
	return -ENOSPC;
}

int held_admit(struct task *task, char *why)
{
	struct admission sum = {};
	const struct task *other;
	int cpu = task->config.cpu;

	list_for_each_entry(other, &tasks, link) {
		if (!shares_core(other, task))
			continue;
		if (other->config.trigger == HYPLET_ON_ROUTED_IRQ &&
		    task->config.trigger == HYPLET_ON_ROUTED_IRQ)
			return refuse(why, -EBUSY,
				      "CPU %d already takes task %s's interrupt; use another cpu",
				      cpu, other->config.name);
		admission_add(&sum, &other->config, other->job.ops);
	}
	admission_add(&sum, &task->config, task->job.ops);

	if (admission_fits(&sum))
		return 0;
	if (sum.tasks > HYPLET_CORE_TASKS)
		return refuse(why, -ENOSPC, "CPU %d already has %u tasks; use another cpu", cpu,
			      HYPLET_CORE_TASKS);
	if (sum.free_running)
		return refuse(why, -ENOSPC,
			      "a free-running task (rate: max) can't share CPU %d; use another cpu",
			      cpu);
	return refuse_with_sum(task, &sum, why);
}

int held_start(struct task *task, char *why)
{
	struct core *core = core_find_held(task->config.cpu, why);

	if (!core)
		return -ENODEV;
	task->core = core;
	task->slot = ffz(core->slots);
	__set_bit(task->slot, &core->slots);
	arch_frame_bind(&task->job.call.frame, &core->nanovisor->arch, task->slot);
	engine_attach(&core->nanovisor->engine, &task->job);
	return 0;
}

int held_stop(struct task *task)
{
	int err = core_await_end(task->core, &task->job);

	if (!err)
		__clear_bit(task->slot, &task->core->slots);
	task->core = NULL;
	return err;
}

const struct trigger trigger_held = {
	.claim = held_admit,
	.start = held_start,
	.stop = held_stop,
};
