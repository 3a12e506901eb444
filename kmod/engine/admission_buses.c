// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * What transfers add to a task's response.
 *
 * A transfer is polled in the slack, so it waits for the start of every other job's cycle, of
 * whatever rank. But transfers overlap: one makes its edges while another waits for its next. And a
 * slower job's long call makes way for a transfer, so it waits for all of it, and so does
 * whatever ranks behind that call.
 */
#include "admission.h"

static bool share_a_bus(const struct hyplet_config *one, const struct hyplet_config *other)
{
	return one->bus.first_sharer && one->bus.first_sharer == other->bus.first_sharer &&
	       !strcmp(one->origin, other->origin);
}

/* The work of @rival's polls that can come between the steps of @task's transfer */
static u64 rival_work_ns(const struct admission_task *task, const struct admission_task *rival)
{
	u64 steps = task->transfer.steps, rival_steps;

	if (!rival->transfer.steps)
		return steps * (BUS_STEP_COST_NS + bus_access_ns(rival->config));
	rival_steps = admission_periods_in(task->transfer.whole_ns,
					   rival->transfer.whole_ns / rival->transfer.steps);
	if (rival_steps < steps)
		steps = rival_steps;
	return steps * (rival->transfer.work_ns / rival->transfer.steps);
}

/*
 * A rival's poll delays an edge only by what is left of it when that edge is due. Over the many
 * edges of a transfer, that comes to half of it. This is an estimate, since two clocks can fall
 * into step. But all that it risks is a cycle of the transfer's own task.
 */
void admission_time_transfers(struct admission *set)
{
	for (struct admission_task *task = set->tasks; task < set->tasks + set->count; task++) {
		task->transfer_ns = task->transfer.whole_ns;
		for (unsigned int i = 0; task->transfer_ns && i < set->count; i++) {
			const struct admission_task *rival = &set->tasks[i];

			if (rival != task && rival->polls &&
			    !share_a_bus(task->config, rival->config))
				task->transfer_ns += rival_work_ns(task, rival) / 2;
		}
	}
}

/* Whether each deadline of @rival is also one of @task's, so that it splits no transfer */
static bool starts_with(const struct admission_task *task, const struct admission_task *rival)
{
	const struct hyplet_config *ours = task->config, *theirs = rival->config;

	if (!task->period_ns || !rival->period_ns || ours->phase_ns != theirs->phase_ns)
		return false;
	return !(theirs->period_ns % ours->period_ns) &&
	       !(theirs->period_ns / ours->period_ns * ours->period_divisor %
		 theirs->period_divisor);
}

/* What a @rival that is no faster takes from @task's transfer, beyond admission_term() */
static u64 no_faster_rival_ns(const struct admission *set, const struct admission_task *task,
			      const struct admission_task *rival, u64 window_ns)
{
	u64 calls = 1, switches = !starts_with(task, rival), call_ns = rival->cost_ns;

	if (rival->may_ask) {
		u64 extra_calls = 1;

		if (set->spare_every_ns)
			extra_calls += window_ns / set->spare_every_ns;
		calls += extra_calls;
		switches += extra_calls;
	}
	if (rival->rank == task->rank)
		return switches * set->switch_ns;
	if (admission_has_long_call(rival))
		call_ns = rival->step_ns + SHORT_CALL_NS + INTERRUPT_COST_NS;
	return calls * (call_ns + CHOICE_COST_NS(set->count)) + switches * set->switch_ns;
}

/* Whether @task makes way for @faster's transfer, or may stand behind a call that does */
static bool waits_for_transfer(const struct admission *set, const struct admission_task *task,
			       const struct admission_task *faster)
{
	for (const struct admission_task *other = set->tasks; other < set->tasks + set->count;
	     other++)
		if (other->rank > faster->rank && other->rank <= task->rank &&
		    admission_has_long_call(other))
			return true;
	return false;
}

u64 admission_transfers_ns(const struct admission *set, unsigned int index, u64 window_ns)
{
	const struct admission_task *task = &set->tasks[index];
	u64 sum_ns = task->transfer_ns;

	for (const struct admission_task *rival = set->tasks; rival < set->tasks + set->count;
	     rival++) {
		bool is_faster = rival->rank < task->rank;
		bool has_its_bus = share_a_bus(task->config, rival->config);

		if (rival == task || HYPLET_IS_IDLE_HEAD(rival->config))
			continue;
		if (task->transfer_ns && !is_faster)
			sum_ns += no_faster_rival_ns(set, task, rival, window_ns);
		if (has_its_bus && !is_faster)
			sum_ns += rival->transfer_ns;
		if (rival->transfer_ns && is_faster &&
		    (has_its_bus || waits_for_transfer(set, task, rival)))
			sum_ns += admission_periods_in(window_ns, rival->period_ns) *
				  rival->transfer_ns;
	}
	return sum_ns;
}
