// SPDX-License-Identifier: MIT
#include "thread_tasks.h"

#include "engine/swap_setup.h"
#include "local/local_circuit.h"
#include "local/local_feed.h"
#include "uapi/histogram.h"

#define ANSWER_POLL_US 50

struct thread_task *thread_tasks;
size_t thread_task_count;

static struct circuit *circuit; /* NULL for a lone task */

int thread_tasks_init(const struct checked *checked, const struct loaded *hyplets,
		      struct thread_memory *memory, const struct hyplet_start *limits)
{
	size_t count = checked->task->part_count;

	thread_tasks = aligned_alloc(_Alignof(struct thread_task), count * sizeof(*thread_tasks));
	if (!thread_tasks)
		return fail_memory();
	memset(thread_tasks, 0, count * sizeof(*thread_tasks));
	for (size_t part = 0; part < count; part++) {
		const struct hyplet_config *config = &checked->task->parts[part]->config;
		const struct loaded *hyplet = checked->files[part] ? &hyplets[part] : NULL;
		int err = local_task_init(&thread_tasks[part].local, config, hyplet,
					  &memory[part].shared, limits);

		if (!err)
			err = local_feed_create(&thread_tasks[part].local, &checked->loops[part]);
		if (err && part > 0)
			return fail(err, "%s: %s", config->name, failure());
		if (err)
			return err;
	}
	thread_task_count = count;
	return 0;
}

int thread_tasks_join(const struct checked *checked)
{
	struct local_task *tasks[HYPLET_MAX_PARTS];

	for (size_t part = 0; part < thread_task_count; part++)
		tasks[part] = &thread_tasks[part].local;
	return local_circuit_make(checked, tasks, &circuit);
}

void thread_tasks_stop(void)
{
	for (size_t part = 0; part < thread_task_count; part++)
		local_task_stop(&thread_tasks[part].local);
}

void thread_tasks_cancel(void)
{
	for (size_t part = 0; part < thread_task_count; part++) {
		caller_dismiss(&thread_tasks[part].caller);
		local_task_finish(&thread_tasks[part].local, 0);
	}
}

bool thread_tasks_any_failed(void)
{
	for (size_t part = 0; part < thread_task_count; part++)
		if (thread_tasks[part].local.job.failed)
			return true;
	return false;
}

bool thread_tasks_any_started(void)
{
	for (size_t part = 0; part < thread_task_count; part++)
		if (thread_tasks[part].local.job.started_ns)
			return true;
	return false;
}

static int give_order(struct local_task *task, enum job_order order)
{
	job_post(&task->job, order);
	while (!job_has_answered(&task->job) && !READ_ONCE(task->finished))
		usleep(ANSWER_POLL_US);
	return job_has_answered(&task->job) ? 0 : -ESRCH;
}

static bool any_has_finished(void)
{
	for (size_t part = 0; part < thread_task_count; part++)
		if (READ_ONCE(thread_tasks[part].local.finished))
			return true;
	return false;
}

static int set_circuit(const struct hyplet_set *sets)
{
	/* An engine that is still winding up may yet read the set that was left unfinished. */
	if (any_has_finished())
		return -ESRCH;
	circuit_post_set(circuit, sets);
	while (!circuit_has_set(circuit) && !any_has_finished())
		usleep(ANSWER_POLL_US);
	return circuit_has_set(circuit) ? 0 : -ESRCH;
}

static bool may_set(const struct thread_task *task, const struct hyplet_set *set)
{
	return task->swap ? swap_may_set(task->swap, set) : job_may_set(&task->local.snapshot, set);
}

int thread_tasks_set(const struct hyplet_set *sets)
{
	for (size_t part = 0; part < thread_task_count; part++)
		if (!may_set(&thread_tasks[part], &sets[part]))
			return -EINVAL;
	if (circuit)
		return set_circuit(sets);
	thread_tasks[0].local.job.mail.set = sets[0];
	return give_order(&thread_tasks[0].local, JOB_SET);
}

int thread_tasks_clear_stats(size_t part)
{
	struct local_task *task = &thread_tasks[part].local;
	struct job_stats *spare = local_task_spare_stats(task);

	job_stats_clear(spare);
	task->job.mail.stats = spare;
	return give_order(task, JOB_SWAP_STATS);
}

void thread_tasks_view(size_t part, struct hyplet_view *view)
{
	struct local_task *task = &thread_tasks[part].local;

	job_view(&task->job, &task->snapshot, view);
}
