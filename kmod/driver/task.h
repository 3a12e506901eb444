/* SPDX-License-Identifier: GPL-2.0-only */
/* Linux's record of a task. Callers hold hyplet_lock, unless a comment says otherwise. */
#ifndef DRIVER_TASK_H
#define DRIVER_TASK_H

#include <linux/kref.h>
#include <linux/wait.h>

#include "core.h"
#include "engine/setup.h"
#include "driver/resources/image.h"
#include "driver/resources/kept_feed.h"
#include "driver/resources/kept_recorder.h"
#include "driver/resources/line_banks.h"
#include "driver/resources/lines.h"
#include "driver/resources/owner.h"
#include "nanovisor/controllers/pi_bus.h"
#include "trigger.h"

#define TASK_NOT_HALTED (-1)

/* How often Linux looks at a core that it is waiting for */
#define CORE_POLL_US 500

struct task {
	struct job job;
	struct pi_bus pi_bus; /* part of the job, if its bus is a controller */
	struct list_head link own_cache_line;

	/* The parts of a circuit start, end and are freed together. A lone task is its own head. */
	struct task *head;
	/* This group is only a head's. */
	struct list_head head_link;
	struct kref refs;
	unsigned int part_count;
	struct task *parts[HYPLET_MAX_PARTS];
	struct circuit *circuit; /* from its start */
	bool is_swapping; /* see task_swap.h */
	bool keep_outputs; /* see struct hyplet_keep */
	struct task *earlier; /* the head that it stands in for until it starts, which is hidden */

	u32 id;
	enum hyplet_state state;
	pid_t pid;
	bool injected; /* it runs on after its process has exited */
	bool hidden;
	bool abandoned; /* a stranded core may still touch all of it */
	bool claimed_online; /* online_claim() has counted it */
	u64 ended_ns;
	atomic_t halt; /* TASK_NOT_HALTED, or the reason that task_halt() was first given */
	u64 halted_ns;
	u64 digest; /* of its hyplet's file */
	u64 place_time_ns; /* of the fault that `place` is for */

	const struct trigger *trigger;
	void *trigger_data;
	const struct offlet_ops *outside_offlet; /* another module's, on which it has a reference */
	struct core *core; /* while a held core has its job */
	unsigned int slot; /* its bit in core->slots */
	struct lines lines;
	struct line_banks banks;
	struct image *image;
	struct kept_feed *feed; /* NULL if it has none */
	struct owner owner;

	/* Either may be NULL. They last as long as the record, which a stranded core keeps for
	 * good. */
	struct kept_recorder *recorder; /* this run's */
	struct kept_recorder *failed_recorder; /* that of the latest run that failed */

	struct mutex order_lock; /* for job.mail; it is taken before hyplet_lock */
	const struct job_swap *swap; /* while one is under way; the head's order_lock guards it */
	struct mutex memory_lock; /* for mmap() and views, which take no hyplet_lock */
	struct hyplet_shared *shared;

	struct list_head running_link; /* see running.h */
	u64 last_sum_of_news; /* these two are the monitor's */
	bool has_had_cycle;
	atomic_t news; /* how often its readers have been woken */
	wait_queue_head_t wait;

	struct hyplet_config config;
	struct hyplet_place place;
	struct job_snapshot snapshot;
};

/* Every task, live or ended, oldest first */
extern struct list_head tasks;

/* The heads among them. A loop that may end tasks goes through these, since parts go together. */
extern struct list_head heads;

/* Every part of @any's circuit, from the head on; or just @any. It needs no lock. */
#define for_each_part(part, any)                                                                \
	for (struct task *const *part##_at = (any)->head->parts;                                \
	     part##_at < (any)->head->parts + (any)->head->part_count && ((part) = *part##_at); \
	     part##_at++)

/* These two work with or without the lock. */
static inline bool task_is_live(const struct task *task)
{
	enum hyplet_state state = READ_ONCE(task->state);

	return state == HYPLET_STARTING || state == HYPLET_RUNNING;
}

static inline bool task_is_halted(const struct task *task)
{
	return atomic_read(&task->halt) != TASK_NOT_HALTED;
}

static inline bool task_is_encrypted(const struct task *task)
{
	return task->config.flags & HYPLET_TASK_ENCRYPTED;
}

/* These skip a hidden task. They return NULL if there is none. */
struct task *task_find(u32 id);
struct task *task_find_named(const char *name);

void task_status(struct task *task, struct hyplet_status *status);

/* Make the task's descriptors poll readable. */
void task_wake_readers(struct task *task);

/* Free everything but the lines and the record. Mappings of the rings keep their pages. */
void task_release_resources(struct task *task);

/* The next four act on all parts of a circuit. */
bool task_holds_outputs(const struct task *task);

/* Release the lines of a task that has ended, and take it off the list. -EBUSY if it is live. */
int task_forget(struct task *task);

/* With or without the lock: take or drop a reference. The last one frees the record. */
void task_get(struct task *task);
void task_put(struct task *task);

void tasks_forget_all(void);

#endif
