// SPDX-License-Identifier: MIT
#include "thread_swap.h"

#include <sys/mman.h>

#include "engine/swap_setup.h"
#include "thread_daemon.h"
#include "thread_tasks.h"

#define SWAP_POLL_US 500

struct changes {
	const struct hyplet_replacement *replacements;
	size_t count;
	struct job_swap *swaps;
};

static struct thread_task *task_of(const struct changes *changes, size_t index)
{
	return &thread_tasks[changes->replacements[index].part];
}

/* No call may take a page fault. If the pages can't be locked, they are at least brought in. */
static int bring_into_memory(const struct loaded *hyplet)
{
	struct ranges ranges = {};
	int err = ranges_add_object(&ranges, (void *)hyplet->function, OBJECT_WHOLE);

	if (!err)
		err = ranges_add_library(&ranges, hyplet->libm);
	if (!err)
		err = ranges_add(&ranges, hyplet->leftovers, 1);
	for (const struct range *at = ranges.at; !err && at < ranges.at + ranges.count; at++) {
		void *start = (void *)at->start;
		size_t size = at->end - at->start;

		if (mlock(start, size) && madvise(start, size, MADV_POPULATE_WRITE))
			madvise(start, size, MADV_POPULATE_READ);
	}
	return err;
}

static u64 *find_word(const void *unused, u64 address)
{
	return (u64 *)address;
}

static bool is_warm(struct job_swap *swap)
{
	return true;
}

static void switch_code(struct job *job, const struct job_swap *swap)
{
	struct hyplet_config *config = &local_task_of(job)->config;

	job->call = swap->call;
	WRITE_ONCE(config->budget_ns, swap->budget_ns);
	WRITE_ONCE(config->grace_ns, swap->grace_ns);
}

static int prepare(const struct changes *changes, size_t index)
{
	const struct hyplet_replacement *replacement = &changes->replacements[index];
	const struct local_task *task = &task_of(changes, index)->local;
	const struct timebase base = local_timebase();
	struct job_swap *swap = &changes->swaps[index];
	struct hyplet_config config = task->config;
	const struct swap_parts parts = {
		.job = &task->job,
		.snapshot = &task->snapshot,
		.config = &config,
		.base = &base,
		.replacement = replacement,
		.find_word = find_word,
	};

	/* Which members have callers was settled by their budgets, before the start. */
	if (swap_widen_config(&config, replacement) && HYPLET_IN_CIRCUIT(&config))
		return fail(
			-ENOSPC,
			"it needs a larger budget, or hyp_next() or hyp_output_at(), and a circuit on threads is admitted only at its start; restart the task");
	if (swap_prepare(swap, &parts))
		return fail(-EINVAL,
			    "its variables don't go on from the old one's; restart the task");
	if (!swap_params_fit(swap, &task->job, replacement->kept_params))
		return fail(
			-EAGAIN,
			"a parameter has just been set to a number outside its new range; reload again");
	swap->warm = is_warm;
	swap->switch_code = switch_code;
	swap->call.function = (void *)replacement->seal.entry;
	return 0;
}

static int post(const struct changes *changes, size_t *culprit)
{
	for (*culprit = 0; *culprit < changes->count; ++*culprit) {
		int err = prepare(changes, *culprit);

		if (err)
			return err;
	}
	for (size_t i = 0; i < changes->count; i++) {
		task_of(changes, i)->swap = &changes->swaps[i];
		swap_post(&task_of(changes, i)->local.job, &changes->swaps[i]);
	}
	return 0;
}

/* Returns once each has, or its engine has let go of its task. */
static void await_stage(const struct changes *changes, enum swap_stage stage)
{
	for (size_t i = 0; i < changes->count; i++)
		while (!swap_has_reached(&changes->swaps[i], stage) &&
		       !job_has_ended(&task_of(changes, i)->local.job))
			usleep(SWAP_POLL_US);
}

static void see_it_through(const struct changes *changes)
{
	u64 at;

	await_stage(changes, SWAP_WARM);
	at = clock_ns(CLOCK_MONOTONIC_RAW) + (changes->count > 1 ? SWAP_NOTICE_NS : 0);
	for (size_t i = 0; i < changes->count; i++)
		swap_give_time(&changes->swaps[i], at, changes->count > 1);
	await_stage(changes, SWAP_MADE);
}

static int conclude(const struct changes *changes)
{
	int err = 0;

	for (size_t i = 0; i < changes->count; i++) {
		struct local_task *task = &task_of(changes, i)->local;

		task_of(changes, i)->swap = NULL;
		if (!swap_has_reached(&changes->swaps[i], SWAP_MADE)) {
			err = -ESRCH;
			continue;
		}
		swap_publish(&changes->swaps[i], &task->snapshot);
		swap_widen_config(&task->config, &changes->replacements[i]);
		task->snapshot.costs = job_costs(&task->config, task->job.ops);
		task->digest = changes->replacements[i].seal.digest;
	}
	return err;
}

int thread_swap(struct hyplet_replacement *replacements, const struct loaded *hyplets, size_t count,
		size_t *culprit)
{
	auto_free struct job_swap *swaps = calloc(count, sizeof(*swaps));
	const struct changes changes = { replacements, count, swaps };
	int err;

	if (!swaps)
		return fail_memory();
	for (*culprit = 0; *culprit < count; ++*culprit) {
		err = bring_into_memory(&hyplets[*culprit]);
		if (err)
			return err;
	}
	thread_daemon_hold_orders();
	err = post(&changes, culprit);
	thread_daemon_release_orders();
	if (err)
		return err;

	/* Sets go on meanwhile, since one may feed a dead man's switch. */
	see_it_through(&changes);
	thread_daemon_hold_orders();
	err = conclude(&changes);
	thread_daemon_release_orders();
	return err;
}
