/* SPDX-License-Identifier: MIT */
/* A task whose engine and hyplet run in this process: on a thread, or in the simulator. */
#ifndef LOCAL_LOCAL_TASK_H
#define LOCAL_LOCAL_TASK_H

#include "common/loader/loaded.h"
#include "engine/recorder_setup.h"
#include "engine/setup.h"

struct local_task {
	struct job job;
	struct job_snapshot snapshot;
	struct hyplet_config config;
	const struct loaded *hyplet; /* that it started with; NULL if it has none */
	u64 digest; /* of the one that it runs */
	struct job_stats stats[2]; /* the job writes to one, and the other is spare */
	bool finished;
	u64 ended_ns;
	void (*before_take)(struct local_task *task); /* in a simulation; may be NULL */
};

/* In a process, a tick of the engine's counter is a nanosecond. */
struct timebase local_timebase(void);

/* @task must be zero. Afterwards the caller fills in the drivers of the job's pins. */
int local_task_init(struct local_task *task, const struct hyplet_config *config,
		    const struct loaded *hyplet, struct hyplet_shared *shared,
		    const struct hyplet_start *limits);

/* Stop cleanly, at the engine's next chores and after any pulse. Safe in a signal handler. */
void local_task_stop(struct local_task *task);

/* The engine has let go of the task, and its outputs are safe. */
void local_task_finish(struct local_task *task, u64 ended_ns);

/* Any thread may call this while the engine runs, but only one at a time. */
void local_task_status(struct local_task *task, struct hyplet_status *status);

static inline struct local_task *local_task_of(struct job *job)
{
	return (struct local_task *)((char *)job - offsetof(struct local_task, job));
}

static inline struct job_stats *local_task_spare_stats(struct local_task *task)
{
	return task->job.stats == &task->stats[0] ? &task->stats[1] : &task->stats[0];
}

/* For recorder_attach(), once its circuit is joined; 0 if it is to have no recorder */
static inline size_t local_task_recorder_bytes(const struct local_task *task)
{
	if (!HYPLET_HAS_RECORDER(&task->config))
		return 0;
	return recorder_bytes(&task->job, &task->snapshot, &task->config);
}

/* A call that takes longer than this is a runaway. */
static inline u64 local_task_call_limit_ns(const struct local_task *task)
{
	return task->config.budget_ns + task->config.grace_ns;
}

static inline long local_task_call(const struct local_task *task, u64 now_ns)
{
	const struct job *job = &task->job;

	return job->call.function((long)now_ns, job->io.args[0], job->io.args[1], job->io.args[2]);
}

#endif
