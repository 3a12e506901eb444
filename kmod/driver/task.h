/* SPDX-License-Identifier: GPL-2.0-only */
/* Linux's record of a task. Callers hold hyplet_lock, unless a comment says otherwise. */
#ifndef DRIVER_TASK_H
#define DRIVER_TASK_H

#include <linux/fs.h>
#include <linux/kref.h>
#include <linux/wait.h>

#include "core.h"
#include "engine/setup.h"
#include "driver/resources/image.h"
#include "driver/resources/lines.h"
#include "driver/resources/owner.h"

#define TASK_NOT_HALTED (-1)

/* How often Linux looks at a core that it is waiting for */
#define CORE_POLL_US 500

struct task;

/**
 * struct trigger - What makes a task run.
 * @offlet: The offlet that it brings, or NULL to use the one that the task names.
 * @claim: Take what it needs, so that a refusal comes before anything else is done. Optional.
 * @start: Begin to run the job.
 * @stop: After task_halt(): return once the job can't run again, or fail if that can't be known.
 * @release: Undo @claim, even if that failed. Optional.
 */
struct trigger {
	const struct offlet_ops *offlet;
	int (*claim)(struct task *task, char *why);
	int (*start)(struct task *task, char *why);
	int (*stop)(struct task *task);
	void (*release)(struct task *task);
};

extern const struct trigger trigger_held, trigger_routed, trigger_mailbox;
extern const struct trigger trigger_edge, trigger_hrtimer, trigger_linux_irq, trigger_call;

struct task {
	struct job job;
	struct list_head link own_cache_line;
	struct kref refs;
	u32 id;
	enum hyplet_state state;
	pid_t pid;
	bool injected;
	bool keep_outputs; /* see struct hyplet_keep */
	bool abandoned; /* a stranded core may still touch all of it */
	bool claimed_online; /* online_claim() has counted it */
	u64 ended_ns;
	atomic_t halt; /* TASK_NOT_HALTED, or the reason that task_halt() was first given */
	u64 halted_ns;
	u64 digest;
	u64 place_time_ns; /* of the fault that `place` is for */

	/* Until it starts, a new run stands in for the earlier one of its name, which is hidden. */
	struct task *earlier;
	bool hidden;

	const struct trigger *trigger;
	void *trigger_data;
	const struct offlet_ops *outside_offlet;
	struct core *core;
	unsigned int slot;
	struct lines lines;
	struct image *image;
	struct owner owner;

	struct mutex order_lock; /* for job.mail; it is taken before hyplet_lock */
	struct mutex memory_lock; /* for mmap(), which can't take hyplet_lock */
	struct hyplet_shared *shared;

	struct list_head watch_link;
	u64 watch_sum;
	atomic_t news;
	wait_queue_head_t wait;

	struct hyplet_config config;
	struct hyplet_place place;
	struct job_snapshot snapshot;
};

extern struct list_head tasks;

/* With or without the lock */
static inline bool task_is_live(const struct task *task)
{
	enum hyplet_state state = READ_ONCE(task->state);

	return state == HYPLET_STARTING || state == HYPLET_RUNNING;
}

/* Likewise */
static inline bool task_is_halted(const struct task *task)
{
	return atomic_read(&task->halt) != TASK_NOT_HALTED;
}

/* check.c */
int config_check(struct hyplet_config *config, char *why);
int variables_check(struct hyplet_variables *variables);
int columns_check(const struct hyplet_variables *columns, const char *offlet, char *why);

/* task.c */
struct task *task_create(const struct hyplet_config *config, char *why);
struct task *task_find(u32 id);
int task_start(struct task *task, struct hyplet_start *start);
struct task *task_find_named(const char *name);
void task_release_resources(struct task *task);
int task_forget(struct task *task);
void task_put(struct task *task); /* with or without the lock */
void tasks_exit(void);

/* stop.c. Ending a task may take it, or its earlier run, off the list. */
void task_halt(struct task *task, enum hyplet_reason reason); /* with or without the lock */
void task_stop(struct task *task, enum hyplet_reason reason); /* without the lock */
bool task_end_if_quick(struct task *task);
void task_end(struct task *task, enum hyplet_reason reason);
void task_make_safe_if_overdue(struct task *task); /* from the monitor's tick, without the lock */
void task_keep_outputs(struct task *task, bool keep);

/* rerun.c */
int rerun_check(const struct task *earlier, const struct hyplet_config *config, char *why);
void rerun_begin(struct task *task, struct task *earlier);
void rerun_commit(struct task *task);
void rerun_undo(struct task *task);

/* seal.c */
int task_seal(struct task *task, struct hyplet_seal *seal, struct image *image);

/* variables.c */
void task_status(struct task *task, struct hyplet_status *status);
int task_set(struct task *task, const struct hyplet_set *set); /* without the lock */
int task_clear_stats(struct task *task); /* without the lock */

/* held.c */
int held_admit(struct task *task, char *why);
int held_start(struct task *task, char *why);
int held_stop(struct task *task);

/* routed.c */
int routes_init(void);
void routes_exit(void);

/* registry.c */
const struct offlet_ops *registry_get(const char *name, int cpu);
void registry_put(const struct offlet_ops *ops);
void registry_show(struct seq_file *file);

/* task_file.c and rpc.c: each returns a new descriptor. */
int task_open_descriptor(struct task *task, bool watcher);
int rpc_admit(struct task *task);

#endif
