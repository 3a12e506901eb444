// SPDX-License-Identifier: GPL-2.0-only
#include "notify.h"

#include <linux/sched.h>

#include "support/support.h"

atomic_t state_changes;
DECLARE_WAIT_QUEUE_HEAD(state_change_wait);

static struct work_struct worker;
static struct hrtimer tick;
static bool ticking;

void notify_monitor(void)
{
	queue_work(system_highpri_wq, &worker);
}

void notify_state_change(void)
{
	/*
	 * The tick is also a held core's heartbeat, so it can't wait until the worker gets to run.
	 */
	if (!ticking)
		hrtimer_start(&tick, ms_to_ktime(TICK_MS), HRTIMER_MODE_REL_HARD);
	ticking = true;
	atomic_inc(&state_changes);
	wake_up_interruptible(&state_change_wait);
	notify_monitor();
}

void notify_stop_ticking(void)
{
	hrtimer_cancel(&tick);
	ticking = false;
}

void notify_init(enum hrtimer_restart (*on_tick)(struct hrtimer *), work_func_t on_work)
{
	hard_timer_init(&tick, on_tick);
	INIT_WORK(&worker, on_work);
}

/* The worker may start the tick, and the tick may queue the worker, so that is cancelled twice. */
void notify_exit(void)
{
	cancel_work_sync(&worker);
	hrtimer_cancel(&tick);
	cancel_work_sync(&worker);
}
