// SPDX-License-Identifier: GPL-2.0-only
#include "task_end.h"

#include <linux/delay.h>
#include <linux/module.h>

#include "driver/triggers/online_guard.h"
#include "notify.h"
#include "rerun.h"
#include "running.h"
#include "support/support.h"

/* A core reads its mail every millisecond or two, unless it is in a long call. */
#define MAIL_WAIT_NS (5 * NSEC_PER_MSEC)

void task_halt(struct task *task, enum hyplet_reason reason)
{
	struct job *job = &task->job;

	if (!task_is_halted(task))
		WRITE_ONCE(task->halted_ns, ktime_get_raw_ns());
	/* The first reason stands. A job that has ended by itself has its own already, or none. */
	atomic_cmpxchg(&task->halt, TASK_NOT_HALTED, job_has_ended(job) ? HYPLET_OK : reason);
	if (HYPLET_IS_ONLINE(task->config.trigger))
		online_end(task);
	else if (reason == HYPLET_OK)
		WRITE_ONCE(job->mail.stop_cleanly, true);
	else
		WRITE_ONCE(job->mail.stop_at_once, true);
}

/* A long call keeps a core from its mail. The pins don't wait for that: Linux sets them itself. */
void task_make_safe_if_overdue(struct task *task)
{
	struct job *job = &task->job;
	u64 wait_ns = MAIL_WAIT_NS;

	if (!task_is_halted(task) || job_has_ended(job) || HYPLET_IS_ONLINE(task->config.trigger))
		return;
	if (!READ_ONCE(job->mail.stop_at_once))
		wait_ns += HYPLET_PULSE_WAIT_NS;
	if (ktime_get_raw_ns() - READ_ONCE(task->halted_ns) < wait_ns)
		return;
	/* The core then drops the call's result. If it misses this, it makes them safe again. */
	smp_store_mb(job->mail.stop_at_once, true);
	job_make_safe(job);
}

/* After task_halt(): end the task, unless it must wait for its core. Returns whether it did. */
bool task_end_if_quick(struct task *task)
{
	if (task->core && task->core->state == HYPLET_CORE_HELD && !job_has_ended(&task->job))
		return false;
	task_end(task, HYPLET_OK);
	return true;
}

/* The caller has a reference. The monitor strands a silent core, so this wait has an end. */
void task_stop(struct task *task, enum hyplet_reason reason)
{
	task_halt(task, reason);
	for (;;) {
		scoped_guard(mutex, &hyplet_lock)
			if (task_end_if_quick(task))
				return;
		usleep_range(CORE_POLL_US, 2 * CORE_POLL_US);
	}
}

/* A program that exits leaves nothing to reset, unless it drove outputs. */
static bool is_failure(const struct task *task, enum hyplet_reason reason)
{
	if (reason == HYPLET_PROCESS_GONE && !task->config.output_count)
		return task->state == HYPLET_RUNNING &&
		       !(task->config.flags & HYPLET_TASK_EMBEDDED);
	return reason != HYPLET_OK;
}

static void record_end(struct task *task, enum hyplet_reason reason)
{
	struct job *job = &task->job;

	job_take_snapshot(job, &task->snapshot);
	if (!job->failed && is_failure(task, reason)) {
		struct hyplet_fault fault = { .reason = reason, .time_ns = ktime_get_raw_ns() };

		job_blame(job, &fault);
		job->failed = true;
	}
	task->ended_ns = ktime_get_raw_ns();
	WRITE_ONCE(task->state, job->failed ? HYPLET_FAILED : HYPLET_STOPPED);
	owner_unbind(&task->owner);
	task_wake_readers(task);
	notify_state_change();
}

static void dispose_of_lines(struct task *task)
{
	/* A run that never started changes nothing about the outputs that an earlier one holds. */
	if (task->earlier &&
	    (task->earlier->state == HYPLET_FAILED || task->earlier->keep_outputs)) {
		rerun_undo(task);
		task_forget(task);
		return;
	}
	rerun_commit(task);
	/* A board may let a released line float, so after a failure the outputs stay driven. */
	if (task->state == HYPLET_FAILED || task->keep_outputs)
		lines_keep_only_outputs(&task->lines);
	else
		lines_release(&task->lines);
}

/*
 * Every task ends in this order. It is halted. Its core makes the outputs safe, flushes its TLB and
 * only then lets go. Linux makes the outputs safe too, in case the core couldn't, and frees the
 * pages. This may wait for the core with the lock held, so it is for callers that can't drop the
 * lock. Others use task_stop().
 */
void task_end(struct task *task, enum hyplet_reason reason)
{
	if (!task_is_live(task))
		return;
	task_halt(task, reason);
	reason = atomic_read(&task->halt);
	if (task->state == HYPLET_RUNNING) {
		if (task->trigger->stop(task)) {
			task->abandoned = true;
			reason = HYPLET_CORE_LOST;
		}
		job_make_safe(&task->job);
		running_remove(task);
	}
	record_end(task, reason);
	if (task->abandoned)
		return;

	task_release_resources(task);
	dispose_of_lines(task);
	module_put(THIS_MODULE);
}

void task_keep_outputs(struct task *task, bool keep)
{
	task->keep_outputs = keep;
	if (!keep && task->state == HYPLET_STOPPED)
		lines_release(&task->lines);
}
