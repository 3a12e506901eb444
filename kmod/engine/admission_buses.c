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
	return bus_is_shared_with(&one->bus, &other->bus) && !strcmp(one->origin, other->origin);
}

/*
 * A rival's poll begins somewhere in the wait for an edge, and delays that edge by what is left of
 * it. This is the mean. It is an estimate, since two clocks can fall into step, but all that it
 * risks is a cycle of the transfer's own task.
 */
static u64 delay_by_poll_ns(const struct bus_time *transfer, u64 poll_ns)
{
	u64 wait_ns = bus_excess_ns(transfer->whole_ns, transfer->work_ns) / transfer->steps;

	return poll_ns > wait_ns ? poll_ns - wait_ns / 2 : poll_ns / 2;
}

/* What @rival's polls add to @transfer, by coming between its steps */
static u64 delay_by_rival_ns(const struct bus_time *transfer, const struct admission_task *rival)
{
	const struct bus_time *theirs = &rival->transfer;
	u64 polls = transfer->steps,
	    poll_ns = bus_step_cost_ns(rival->config) + bus_access_ns(rival->config);

	if (theirs->steps) {
		u64 their_steps =
			admission_periods_in(transfer->whole_ns, theirs->whole_ns / theirs->steps);

		if (their_steps < polls)
			polls = their_steps;
		poll_ns = theirs->work_ns / theirs->steps;
	}
	return polls * delay_by_poll_ns(transfer, poll_ns);
}

void admission_time_transfers(struct admission *set)
{
	for (struct admission_task *task = set->tasks; task < set->tasks + set->count; task++) {
		task->transfer_ns = task->transfer.whole_ns;
		for (unsigned int i = 0; task->transfer_ns && i < set->count; i++) {
			const struct admission_task *rival = &set->tasks[i];

			if (rival != task && rival->polls &&
			    !share_a_bus(task->config, rival->config))
				task->transfer_ns += delay_by_rival_ns(&task->transfer, rival);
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

	/* A timed edge is counted as a whole call, which is more than it takes. */
	if (admission_has_extra_steps(rival)) {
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
