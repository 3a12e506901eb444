// SPDX-License-Identifier: GPL-2.0-only
#include "monitor.h"

#include "driver/controllers/controllers.h"
#include "driver/partition/heartbeat.h"
#include "notify.h"
#include "running.h"
#include "support/support.h"
#include "task_end.h"

/* The tick while some process may be waiting for its hyplet to wake it */
#define EAGER_TICK_MS 1
/* With no news, the worker still runs this often, to look for cores that have fallen silent. */
#define CHECK_MS 250

static unsigned int tick_ms = TICK_MS;
static u64 checked_at; /* the heartbeat when the worker last ran */

/*
 * A read of a line that a held core writes in each cycle would cost that core a cache miss. So
 * nothing here reads one, except for this, until it has its answer.
 */
static bool has_had_cycle(struct task *task)
{
	if (!READ_ONCE(task->has_had_cycle) && READ_ONCE(task->job.io.cycle))
		WRITE_ONCE(task->has_had_cycle, true);
	return READ_ONCE(task->has_had_cycle);
}

/* A number that changes whenever a task's process has something to see. Every term only grows. */
static u64 sum_of_news(struct task *task)
{
	const struct job *job = &task->job;

	/* Pairs with the releases in ring_bell() and job_blame(). */
	return smp_load_acquire(&task->shared->prints.bell) + READ_ONCE(task->shared->rows.head) +
	       READ_ONCE(task->shared->prints.head) + !!READ_ONCE(job->started_ns) +
	       has_had_cycle(task) + smp_load_acquire(&job->mishaps);
}

static bool is_over(const struct task *task)
{
	if (job_has_ended(&task->job) || task_is_halted(task))
		return true;
	/* A task on the online cores has no engine to end it, if no interrupt comes. */
	return !task->core && arch_counter() >= task->job.end;
}

/* Halt a live task that is over or can't go on, and return true. Otherwise pass on its news. */
static bool check_task(struct task *task)
{
	enum hyplet_reason reason = owner_check(&task->owner);
	bool running = task->state == HYPLET_RUNNING;

	if (task->core && task->core->state == HYPLET_CORE_STRANDED)
		reason = HYPLET_CORE_LOST;
	if (reason || (running && is_over(task))) {
		task_halt(task, reason);
		return true;
	}
	if (running) {
		u64 sum = sum_of_news(task);

		if (sum != task->last_sum_of_news)
			task_wake_readers(task);
		WRITE_ONCE(task->last_sum_of_news, sum);
	}
	return false;
}

static void check_parts(struct task *head)
{
	bool is_halted = false;
	struct task *part;

	for_each_part(part, head)
		if (check_task(part))
			is_halted = true;
	if (is_halted)
		task_end_if_quick(head);
}

static void monitor_work(struct work_struct *work)
{
	unsigned int next_ms = TICK_MS;
	struct task *task, *next;
	bool tick_is_needed;

	mutex_lock(&hyplet_lock);
	WRITE_ONCE(checked_at, READ_ONCE(linux_heartbeat));
	tick_is_needed = cores_check();
	list_for_each_entry_safe(task, next, &heads, head_link)
		if (task_is_live(task))
			check_parts(task);
	list_for_each_entry(task, &tasks, link) {
		if (task->state == HYPLET_RUNNING)
			tick_is_needed = true;
		if (task->core && task->config.flags & HYPLET_TASK_EMBEDDED)
			next_ms = EAGER_TICK_MS;
	}
	controllers_review();
	WRITE_ONCE(tick_ms, next_ms);
	if (!tick_is_needed)
		notify_stop_ticking();
	mutex_unlock(&hyplet_lock);
}

/* Returns whether the worker has something to do for the task. */
static bool tick_task(struct task *task)
{
	task_make_safe_if_overdue(task);
	task_follow_failed_circuit(task);
	if (task->feed)
		kept_feed_tend(task->feed);
	return is_over(task) || sum_of_news(task) != READ_ONCE(task->last_sum_of_news);
}

/* This runs in the interrupt, so that a busy real-time thread doesn't pass for a hung Linux. */
static enum hrtimer_restart monitor_tick(struct hrtimer *timer)
{
	unsigned int ms = READ_ONCE(tick_ms);
	bool has_news;

	/*
	 * A partition's restart would stop a held core with its outputs live. So once Linux falls
	 * silent to the partition it does to held cores too, and they fail their tasks in time.
	 */
	if (!heartbeat_is_overdue())
		WRITE_ONCE(linux_heartbeat, linux_heartbeat + ms);
	has_news = running_visit_all(tick_task);
	if (has_news || linux_heartbeat - READ_ONCE(checked_at) >= CHECK_MS)
		notify_monitor();
	hrtimer_forward_now(timer, ms_to_ktime(ms));
	return HRTIMER_RESTART;
}

void monitor_init(void)
{
	notify_init(monitor_tick, monitor_work);
}

void monitor_exit(void)
{
	notify_exit();
}
