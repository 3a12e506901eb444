// SPDX-License-Identifier: GPL-2.0-only
#include "task_orders.h"

#include <linux/delay.h>

#include "uapi/histogram.h"
#include "driver/triggers/online_guard.h"
#include "engine/circuit.h"
#include "engine/swap_setup.h"
#include "support/support.h"

/* A core reads its mail every millisecond, and a control loop in Linux may be waiting for that. */
#define ANSWER_POLL_US 50

/*
 * The core answers between two calls, and a call may be long. So this waits without hyplet_lock,
 * and nothing but another order to the same task waits for it.
 */
static int await_answer(struct task *task)
{
	const struct job *job = &task->job;

	while (!job_has_answered(job) && !job_has_ended(job) && task_is_live(task))
		usleep_range(ANSWER_POLL_US, 2 * ANSWER_POLL_US);
	if (job_has_answered(job))
		return 0;
	return job_has_ended(job) ? -ESRCH : -ETIMEDOUT;
}

/*
 * A set takes no hyplet_lock, so that a dead man's switch isn't starved while another task or a
 * core starts. The job and the circuit last as long as the caller's reference, and nobody reads the
 * mail of a job that has ended.
 */
static bool is_running(const struct task *task)
{
	/* Pairs with the release in run(): its parameters and its circuit are in place. */
	return smp_load_acquire(&task->state) == HYPLET_RUNNING && !job_has_ended(&task->job);
}

/* A swap changes the snapshot without order_lock, so until it is over its own copies count. */
static bool may_set(const struct task *task, const struct hyplet_set *set)
{
	return task->swap ? swap_may_set(task->swap, set) : job_may_set(&task->snapshot, set);
}

/* The job ends under this lock, and only after that is its hyplet's memory freed. */
static int set_online(struct task *task, const struct hyplet_set *set)
{
	guard(online)();
	if (job_has_ended(&task->job))
		return -ESRCH;
	job_set(&task->job, set, ktime_get_raw_ns());
	return 0;
}

int task_set(struct task *task, const struct hyplet_set *set)
{
	guard(mutex)(&task->order_lock);
	if (!is_running(task))
		return -ESRCH;
	if (HYPLET_IN_CIRCUIT(&task->config) || !may_set(task, set))
		return -EINVAL;
	if (HYPLET_IS_ONLINE(task->config.trigger))
		return set_online(task, set);
	task->job.mail.set = *set;
	job_post(&task->job, JOB_SET);
	return await_answer(task);
}

/* Once any part is on its way out, the circuit may never answer. */
static bool circuit_is_running(const struct task *head)
{
	const struct task *part;

	for_each_part(part, head)
		if (!is_running(part))
			return false;
	return true;
}

static bool circuit_may_set(const struct task *head, const struct hyplet_set *sets)
{
	for (unsigned int i = 0; i < HYPLET_MAX_PARTS; i++) {
		if (!sets[i].mask)
			continue;
		if (i >= head->part_count || !may_set(head->parts[i], &sets[i]))
			return false;
	}
	return true;
}

static int post_to_circuit(struct task *head, const struct hyplet_set *sets)
{
	if (!circuit_is_running(head))
		return -ESRCH;
	if (!circuit_may_set(head, sets))
		return -EINVAL;
	/* Members on the online cores have no engine to take it for them. */
	for (unsigned int i = 0; i < head->part_count; i++) {
		if (!HYPLET_IS_ONLINE(head->parts[i]->config.trigger))
			continue;
		if (set_online(head->parts[i], &sets[i]))
			return -ESRCH;
		head->circuit->parts[i].sets_done = head->circuit->sets_posted + 1;
	}
	circuit_post_set(head->circuit, sets);
	return 0;
}

int task_set_circuit(struct task *task, const struct hyplet_set_circuit *set)
{
	struct task *head = task->head;
	int err;

	if (!HYPLET_IN_CIRCUIT(&head->config))
		return -EINVAL;
	guard(mutex)(&head->order_lock);
	err = post_to_circuit(head, set->parts);
	if (err)
		return err;
	while (!circuit_has_set(head->circuit) && circuit_is_running(head))
		usleep_range(ANSWER_POLL_US, 2 * ANSWER_POLL_US);
	return circuit_has_set(head->circuit) ? 0 : -ESRCH;
}

static void swap_stats_directly(struct task *task, struct job_stats *fresh)
{
	guard(online)();
	job_use_stats(&task->job, fresh);
}

static void post_swap_stats(struct task *task, struct job_stats *fresh)
{
	task->job.mail.stats = fresh;
	job_post(&task->job, JOB_SWAP_STATS);
}

/* Returns with the job using @fresh, or else -ESRCH if it never will. */
static int swap_stats(struct task *task, struct job_stats *fresh)
{
	/* A set may be waiting for order_lock, so a running task's swap takes no hyplet_lock. */
	if (is_running(task) && HYPLET_IS_ONLINE(task->config.trigger)) {
		swap_stats_directly(task, fresh);
		return 0;
	}
	if (is_running(task) && READ_ONCE(task->core)) {
		post_swap_stats(task, fresh);
		return await_answer(task);
	}

	scoped_guard(mutex, &hyplet_lock) {
		if (task->abandoned)
			return -ESRCH;
		if (!task->core || job_has_ended(&task->job)) {
			swap_stats_directly(task, fresh);
			return 0;
		}
		post_swap_stats(task, fresh);
	}
	return await_answer(task);
}

/* The core can't spare the time to clear a histogram, so it is handed a clear one. */
int task_clear_stats(struct task *task)
{
	struct job_stats *old, *fresh = memory_alloc(sizeof(*fresh));
	int err;

	if (!fresh)
		return -ENOMEM;
	job_stats_clear(fresh);
	mutex_lock(&task->order_lock);
	old = READ_ONCE(task->job.stats);
	err = swap_stats(task, fresh);
	mutex_unlock(&task->order_lock);

	/* A status may be reading the old one. A stranded core may yet touch either. */
	guard(mutex)(&hyplet_lock);
	if (!err)
		memory_free(old);
	else if (err == -ESRCH)
		memory_free(fresh);
	return err;
}
