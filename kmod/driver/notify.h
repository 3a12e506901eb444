/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How the rest of the driver gets attention: the daemon's, and the monitor's. The monitor looks at
 * every task and core, so they can't call it without making a circle. They call this instead.
 */
#ifndef DRIVER_NOTIFY_H
#define DRIVER_NOTIFY_H

#include <linux/atomic.h>
#include <linux/hrtimer.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

/* The time from a change of state to the monitor's first tick, and the usual time between ticks */
#define TICK_MS 10

/* Counts changes in the state of any task or core, for /dev/hyplet's poll(). */
extern atomic_t state_changes;
extern wait_queue_head_t state_change_wait;

/* The monitor gives its two functions here. @on_tick runs in the timer's interrupt. */
void notify_init(enum hrtimer_restart (*on_tick)(struct hrtimer *), work_func_t on_work);
void notify_exit(void);

/* With hyplet_lock held: a task or a core has changed. This also starts the tick. */
void notify_state_change(void);

/* With hyplet_lock held: nothing is left to watch, so stop the tick until the next change. */
void notify_stop_ticking(void);

/* From any context: run the monitor's worker soon. */
void notify_monitor(void);

#endif
