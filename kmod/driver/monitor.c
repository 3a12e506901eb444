// SPDX-License-Identifier: GPL-2.0-only
#include "monitor.h"

#include <linux/workqueue.h>

#include "support/support.h"
#include "task.h"

#define TICK_MS 10
/* While some process may be waiting for its hyplet to wake it */
#define EAGER_TICK_MS 1
#define CHECK_MS 250

atomic_t monitor_changes;
DECLARE_WAIT_QUEUE_HEAD(monitor_wait);

static DEFINE_RAW_SPINLOCK(watch_lock);
static LIST_HEAD(watched);
static struct hrtimer tick;
static unsigned int tick_ms = TICK_MS;
static bool ticking;
static u64 checked_at;

/* A number that changes whenever a task's process has something to see. */
static u64 monitor_news(const struct task *task)
{
	const struct job *job = &task->job;

	/* Pairs with the releases in service_wake() and job_wake(). */
	return smp_load_acquire(&task->shared->wakes) + READ_ONCE(task->shared->rows.head) +
	       READ_ONCE(task->shared->prints.head) + !!READ_ONCE(job->started_ns) +
	       !!READ_ONCE(job->io.cycle) + READ_ONCE(job->counters.runaways) +
	       READ_ONCE(job->counters.faults);
}

static bool is_over(const struct task *task)
{
	if (job_has_ended(&task->job) || task_is_halted(task))
		return true;
	return !task->core && arch_counter() >= task->job.end;
}

void monitor_tell(struct task *task)
{
	/* Pairs with the acquire in handle_read(): whoever sees the count sees the news. */
	smp_mb__before_atomic();
	atomic_inc(&task->news);
	wake_up_interruptible(&task->wait);
}

static void look_at(struct task *task)
{
	enum hyplet_reason reason = owner_check(&task->owner);
	bool running = task->state == HYPLET_RUNNING;

	if (task->core && task->core->state == HYPLET_CORE_STRANDED)
		reason = HYPLET_CORE_LOST;
	if (reason || (running && is_over(task))) {
		task_halt(task, reason);
		task_end_if_quick(task);
	} else if (running) {
		u64 sum = monitor_news(task);

		if (sum != task->watch_sum)
			monitor_tell(task);
		WRITE_ONCE(task->watch_sum, sum);
	}
}

static void monitor_work(struct work_struct *work)
{
	unsigned int next_ms = TICK_MS;
	struct task *task, *next;
	bool needed;

	mutex_lock(&hyplet_lock);
	WRITE_ONCE(checked_at, READ_ONCE(linux_heartbeat));
	needed = cores_check();
	list_for_each_entry_safe(task, next, &tasks, link)
		if (task_is_live(task))
			look_at(task);
	list_for_each_entry(task, &tasks, link) {
		needed |= task->state == HYPLET_RUNNING;
		if (task->core && task->config.flags & HYPLET_TASK_EMBEDDED)
			next_ms = EAGER_TICK_MS;
	}
	WRITE_ONCE(tick_ms, next_ms);
	if (!needed) {
		hrtimer_cancel(&tick);
		ticking = false;
	}
	mutex_unlock(&hyplet_lock);
}

static DECLARE_WORK(worker, monitor_work);

void monitor_kick(void)
{
	queue_work(system_highpri_wq, &worker);
}

/* In the interrupt, so that a busy real-time thread doesn't pass for a hung Linux. */
static enum hrtimer_restart monitor_tick(struct hrtimer *timer)
{
	unsigned int ms = READ_ONCE(tick_ms);
	struct task *task;
	bool news;

	WRITE_ONCE(linux_heartbeat, linux_heartbeat + ms);
	news = linux_heartbeat - READ_ONCE(checked_at) >= CHECK_MS;
	raw_spin_lock(&watch_lock);
	list_for_each_entry(task, &watched, watch_link) {
		task_make_safe_if_overdue(task);
		news |= is_over(task) || monitor_news(task) != READ_ONCE(task->watch_sum);
	}
	raw_spin_unlock(&watch_lock);
	if (news)
		monitor_kick();
	hrtimer_forward_now(timer, ms_to_ktime(ms));
	return HRTIMER_RESTART;
}

void monitor_changed(void)
{
	if (!ticking)
		hrtimer_start(&tick, ms_to_ktime(TICK_MS), HRTIMER_MODE_REL_HARD);
	ticking = true;
	atomic_inc(&monitor_changes);
	wake_up_interruptible(&monitor_wait);
	monitor_kick();
}

void monitor_watch(struct task *task)
{
	raw_spin_lock_irq(&watch_lock);
	list_add(&task->watch_link, &watched);
	raw_spin_unlock_irq(&watch_lock);
}

void monitor_unwatch(struct task *task)
{
	raw_spin_lock_irq(&watch_lock);
	list_del_init(&task->watch_link);
	raw_spin_unlock_irq(&watch_lock);
}

struct task *monitor_get_running(const char *name)
{
	struct task *task, *found = NULL;

	raw_spin_lock_irq(&watch_lock);
	list_for_each_entry(task, &watched, watch_link)
		if (!strcmp(task->config.name, name))
			found = task;
	if (found)
		kref_get(&found->refs);
	raw_spin_unlock_irq(&watch_lock);
	return found;
}

void monitor_make_all_safe(void)
{
	struct task *task;

	list_for_each_entry(task, &watched, watch_link)
		if (!job_has_ended(&task->job) || task->job.pins_broken)
			job_make_safe(&task->job);
}

void monitor_init(void)
{
	hard_timer_init(&tick, monitor_tick);
}

void monitor_exit(void)
{
	cancel_work_sync(&worker);
	hrtimer_cancel(&tick);
	cancel_work_sync(&worker);
}
