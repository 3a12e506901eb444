// SPDX-License-Identifier: GPL-2.0-only
#include "held_core.h"

#include "all.h"
#include "driver/raw_clock.h"
#include "engine/admission.h"
#include "support/support.h"

static bool shares_core(const struct task *other, const struct task *task)
{
	return task_is_live(other) && other->config.cpu == task->config.cpu;
}

/* Too large for the stack; hyplet_lock guards it. */
static struct admission core_set;

/* Judge the live tasks on @task's core, itself among them, in the order of the list. */
static bool judge_core_of(const struct task *task)
{
	const struct task *other;

	memset(&core_set, 0, sizeof(core_set));
	list_for_each_entry(other, &tasks, link)
		if (shares_core(other, task))
			admission_add(&core_set, &other->config, other->job.ops);
	return admission_decide(&core_set);
}

static int check_interrupt_is_free(const struct task *task, char *why)
{
	const struct task *other;

	if (task->config.trigger != HYPLET_ON_ROUTED_IRQ)
		return 0;
	list_for_each_entry(other, &tasks, link)
		if (other != task && shares_core(other, task) &&
		    other->config.trigger == HYPLET_ON_ROUTED_IRQ)
			return refuse(why, -EBUSY,
				      "CPU %d already takes task %s's interrupt; use another cpu",
				      task->config.cpu, other->config.name);
	return 0;
}

int held_admit(struct task *task, char *why)
{
	int err = check_interrupt_is_free(task, why);

	if (err)
		return err;
	if (judge_core_of(task))
		return 0;
	admission_explain(&core_set, why);
	return -ENOSPC;
}

/* A newcomer takes from its neighbours' time, and may leave them no choice but to take turns. */
void held_hand_out_patience(const struct task *task)
{
	unsigned int index = 0;
	struct task *other;

	judge_core_of(task);
	list_for_each_entry(other, &tasks, link)
		if (shares_core(other, task))
			admission_tell_job(&core_set, index++, &other->job, &timebase);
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
	rehearsal_plan(&task->job, timebase_ticks(&timebase, REHEARSAL_ENDS_NS(clock_costs)));
	held_hand_out_patience(task);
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
