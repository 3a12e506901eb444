// SPDX-License-Identifier: GPL-2.0-only
#include "task_orders.h"

#include <linux/delay.h>

#include "uapi/histogram.h"
#include "driver/triggers/online_guard.h"
#include "engine/circuit.h"
#include "support/support.h"

/*
 * The core answers between two calls, and a call may be long. So this waits without hyplet_lock,
 * and nothing but another order to the same task waits for it.
 */
static int await_answer(struct task *task)
{
	const struct job *job = &task->job;

	while (!job_has_answered(job) && !job_has_ended(job) && task_is_live(task))
		usleep_range(CORE_POLL_US, 2 * CORE_POLL_US);
	if (job_has_answered(job))
		return 0;
	return job_has_ended(job) ? -ESRCH : -ETIMEDOUT;
}

static bool set_is_valid(const struct task *task, const struct hyplet_set *set)
{
	const struct hyplet_variables *params = &task->snapshot.params;

	if ((u64)set->mask >> params->count)
		return false;
	for (u64 i = 0; i < params->count; i++)
		if (set->mask >> i & 1 && *params->at[i].wired_to)
			return false;
	return true;
}

int task_set(struct task *task, const struct hyplet_set *set)
{
	guard(mutex)(&task->order_lock);
	scoped_guard(mutex, &hyplet_lock) {
		if (task->state != HYPLET_RUNNING || job_has_ended(&task->job))
			return -ESRCH;
		if (HYPLET_IN_CIRCUIT(&task->config) || !set_is_valid(task, set))
			return -EINVAL;
		if (!task->core) {
			guard(online)();
			job_set(&task->job, set, ktime_get_raw_ns());
			return 0;
		}
		task->job.mail.set = *set;
		job_post(&task->job, JOB_SET);
	}
	return await_answer(task);
}

/* Once any part is on its way out, the circuit may never answer. */
static bool circuit_is_running(const struct task *head)
{
	const struct task *part;

	for_each_part(part, head)
		if (READ_ONCE(part->state) != HYPLET_RUNNING || job_has_ended(&part->job))
			return false;
	return true;
}

static int post_to_circuit(struct task *head, const struct hyplet_set *sets)
{
	struct circuit *circuit = head->circuit;

	if (!circuit_is_running(head))
		return -ESRCH;
	for (unsigned int i = 0; i < head->part_count; i++)
		if (!set_is_valid(head->parts[i], &sets[i]))
			return -EINVAL;
	/* Members on the online cores have no engine to take it for them. */
	for (unsigned int i = 0; i < head->part_count; i++) {
		if (head->parts[i]->core)
			continue;
		scoped_guard(online)
			job_set(&head->parts[i]->job, &sets[i], ktime_get_raw_ns());
		circuit->parts[i].sets_done = circuit->sets_posted + 1;
	}
	circuit_post_set(circuit, sets);
	return 0;
}

int task_set_circuit(struct task *task, const struct hyplet_set_circuit *set)
{
	struct task *head = task->head;
	int err;

	if (!HYPLET_IN_CIRCUIT(&head->config))
		return -EINVAL;
	guard(mutex)(&head->order_lock);
	mutex_lock(&hyplet_lock);
	err = post_to_circuit(head, set->parts);
	mutex_unlock(&hyplet_lock);
	if (err)
		return err;
	while (!circuit_has_set(head->circuit) && circuit_is_running(head))
		usleep_range(CORE_POLL_US, 2 * CORE_POLL_US);
	return circuit_has_set(head->circuit) ? 0 : -ESRCH;
}

/* Returns with the job using @fresh, or else -ESRCH if it never will. */
static int swap_stats(struct task *task, struct hyplet_stats *fresh)
{
	scoped_guard(mutex, &hyplet_lock) {
		if (task->abandoned)
			return -ESRCH;
		if (!task->core || job_has_ended(&task->job)) {
			guard(online)();
			task->job.stats = fresh;
			return 0;
		}
		task->job.mail.stats = fresh;
		job_post(&task->job, JOB_SWAP_STATS);
	}
	return await_answer(task);
}

/* The core can't spare the time to clear a histogram, so it is handed a clear one. */
int task_clear_stats(struct task *task)
{
	struct hyplet_stats *old, *fresh = memory_alloc(sizeof(*fresh));
	int err;

	if (!fresh)
		return -ENOMEM;
	stats_clear(fresh);
	guard(mutex)(&task->order_lock);
	old = READ_ONCE(task->job.stats);
	err = swap_stats(task, fresh);

	/* A status may be reading the old one. A stranded core may yet touch either. */
	guard(mutex)(&hyplet_lock);
	if (!err)
		memory_free(old);
	else if (err == -ESRCH)
		memory_free(fresh);
	return err;
}
