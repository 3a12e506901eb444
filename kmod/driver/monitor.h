/* SPDX-License-Identifier: GPL-2.0-only */
/* A held core can't call Linux, so Linux looks: a timer notices news, and a worker acts on it. */
#ifndef DRIVER_MONITOR_H
#define DRIVER_MONITOR_H

#include <linux/atomic.h>
#include <linux/wait.h>

struct task;

/* Counts changes in the state of any task or core, for /dev/hyplet's poll(). */
extern atomic_t monitor_changes;
extern wait_queue_head_t monitor_wait;

void monitor_init(void);
void monitor_exit(void);

/* With hyplet_lock held */
void monitor_changed(void);
void monitor_watch(struct task *task);
void monitor_unwatch(struct task *task);
void monitor_tell(struct task *task);

/* Without hyplet_lock: the running task of that name, for the caller to put; or NULL. */
struct task *monitor_get_running(const char *name);

/* From any context: run the worker soon. */
void monitor_kick(void);

/* Only in a panic, when no other CPU of Linux's runs */
void monitor_make_all_safe(void);

#endif
