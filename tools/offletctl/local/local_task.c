// SPDX-License-Identifier: MIT
#include "local_task.h"

struct timebase local_timebase(void)
{
	struct timebase base;

	timebase_init(&base, 1, 0, 0, 0);
	return base;
}

static void connect_hyplet(struct local_task *task, const struct loaded *hyplet)
{
	struct job *job = &task->job;

	task->hyplet = hyplet;
	task->digest = hyplet->digest;
	task->snapshot.values = hyplet->values;
	task->snapshot.params = hyplet->params;
	job->call.function = hyplet->function;
	for (size_t i = 0; i < hyplet->values.count; i++)
		job->values[i] = (u64 *)hyplet->values.at[i].bits;
	for (size_t i = 0; i < hyplet->params.count; i++)
		job->params[i] = (u64 *)hyplet->params.at[i].bits;
	loaded_connect(hyplet, job->shared);
}

int local_task_init(struct local_task *task, const struct hyplet_config *config,
		    const struct loaded *hyplet, struct hyplet_shared *shared,
		    const struct hyplet_start *limits)
{
	const struct timebase base = local_timebase();
	const struct job_parts parts = {
		.config = &task->config,
		.ops = offlet_builtin(config->offlet),
		.base = &base,
		.shared = shared,
		.stats = &task->stats[0],
	};

	task->config = *config;
	if (!parts.ops || job_init(&task->job, &task->snapshot, &parts))
		return fail(-EINVAL,
			    "the %s offlet runs only on a held core; use `offletctl run` there",
			    config->offlet);
	job_limit(&task->job, limits, &base);
	if (hyplet)
		connect_hyplet(task, hyplet);
	return 0;
}

void local_task_stop(struct local_task *task)
{
	WRITE_ONCE(task->job.mail.stop_cleanly, true);
}

void local_task_finish(struct local_task *task, u64 ended_ns)
{
	task->ended_ns = ended_ns;
	/* Pairs with the acquire in local_task_status(). */
	smp_store_release(&task->finished, true);
}

void local_task_status(struct local_task *task, struct hyplet_status *status)
{
	/* Pairs with the release in local_task_finish(). */
	bool finished = smp_load_acquire(&task->finished);

	*status = (struct hyplet_status){
		.state = HYPLET_RUNNING,
		.pid = getpid(),
		.config = task->config,
	};
	if (finished) {
		status->state = task->job.failed ? HYPLET_FAILED : HYPLET_STOPPED;
		status->ended_ns = task->ended_ns;
	}
	status->digest = task->digest;
	job_take_snapshot(&task->job, &task->snapshot);
	job_report(&task->job, &task->snapshot, status);
	if (finished && status->fault.pc)
		place_of_fault(&status->fault, task->job.shared, &status->place);
}
