// SPDX-License-Identifier: GPL-2.0-only
#include "task_end.h"

#include <linux/delay.h>
#include <linux/module.h>

#include "driver/controllers/controllers.h"
#include "driver/encrypted/secret_end.h"
#include "driver/triggers/online_guard.h"
#include "engine/circuit.h"
#include "notify.h"
#include "rerun.h"
#include "running.h"
#include "support/support.h"
#include "task_trace.h"

/* A core reads its mail every millisecond or two, unless it is in a long call. */
#define MAIL_WAIT_NS (5 * NSEC_PER_MSEC)

/* This takes no lock and doesn't wait. An online part goes on until online_end(). */
static void halt_part(struct task *task, enum hyplet_reason reason)
{
	struct job *job = &task->job;

	if (!task_is_halted(task))
		WRITE_ONCE(task->halted_ns, ktime_get_raw_ns());
	/* The first reason stands. A job that has ended by itself has its own already, or none. */
	atomic_cmpxchg(&task->halt, TASK_NOT_HALTED, job_has_ended(job) ? HYPLET_OK : reason);
	if (HYPLET_IS_ONLINE(task->config.trigger))
		return;
	if (reason == HYPLET_OK)
		WRITE_ONCE(job->mail.stop_cleanly, true);
	else
		WRITE_ONCE(job->mail.stop_at_once, true);
}

static bool any_part_failed(const struct task *task)
{
	const struct task *part;

	for_each_part(part, task)
		if (job_has_ended(&part->job) && part->job.failed)
			return true;
	return false;
}

/* What the other parts of a circuit end for, when one ends for @reason */
static enum hyplet_reason reason_for_others(const struct task *task, enum hyplet_reason reason)
{
	if (reason == HYPLET_PROCESS_GONE || reason == HYPLET_LINUX_GONE)
		return reason;
	if (reason == HYPLET_OK && !any_part_failed(task))
		return HYPLET_OK;
	return HYPLET_CIRCUIT_FAILED;
}

void task_halt(struct task *task, enum hyplet_reason reason)
{
	enum hyplet_reason others_reason = reason_for_others(task, reason);
	struct task *part;

	halt_part(task, reason);
	for_each_part(part, task)
		if (part != task)
			halt_part(part, others_reason);
	/* Last, since it waits for any online hyplet that is in mid-call. */
	for_each_part(part, task)
		if (HYPLET_IS_ONLINE(part->config.trigger))
			online_end(part);
}

/* The core's time for that counts from when it began, which may be long after the halt. */
static bool is_writing_safe_send(const struct job *job)
{
	/* Pairs with the release in transfer_begin_leaving(). */
	return smp_load_acquire(&job->transfer.is_leaving) &&
	       arch_counter() < READ_ONCE(job->stop_by);
}

/* A long call keeps a core from its mail. The pins don't wait for that: Linux sets them itself. */
void task_make_safe_if_overdue(struct task *task)
{
	struct job *job = &task->job;
	u64 wait_ns = MAIL_WAIT_NS;

	if (job_has_ended(job)) {
		/* Its core couldn't, and the task's end may wait for other members' cores. */
		if (job->pins_broken)
			job_make_safe(job);
		return;
	}
	if (!task_is_halted(task) || HYPLET_IS_ONLINE(task->config.trigger))
		return;
	/* To set a bus's lines would cut that short. */
	if (is_writing_safe_send(job))
		return;
	if (!READ_ONCE(job->mail.stop_at_once) || task->config.bus.safe_send.length)
		wait_ns += HYPLET_PULSE_WAIT_NS;
	if (ktime_get_raw_ns() - READ_ONCE(task->halted_ns) < wait_ns)
		return;
	/* The core then drops the call's result. If it misses this, it makes them safe again. */
	smp_store_mb(job->mail.stop_at_once, true);
	job_make_safe(job);
}

/*
 * For the monitor's tick, since its worker may be kept waiting. A member on the online cores would
 * hear of its circuit's failure only at its next interrupt, and one on a silent core never.
 */
void task_follow_failed_circuit(struct task *task)
{
	const struct circuit *circuit = task->head->circuit;

	if (!circuit || !READ_ONCE(circuit->has_failed))
		return;
	if (HYPLET_IS_ONLINE(task->config.trigger))
		online_end(task);
	else if (!job_has_ended(&task->job))
		halt_part(task, HYPLET_CIRCUIT_FAILED);
}

/* After task_halt(): end the task, unless it must wait for its core. Returns whether it did. */
bool task_end_if_quick(struct task *task)
{
	const struct task *part;

	for_each_part(part, task)
		if (part->core && part->core->state == HYPLET_CORE_HELD &&
		    !job_has_ended(&part->job))
			return false;
	task_end(task, HYPLET_OK);
	return true;
}

/* The monitor strands a silent core, so this wait has an end. */
static void await_end(struct task *task)
{
	for (;;) {
		scoped_guard(mutex, &hyplet_lock)
			if (task_end_if_quick(task))
				return;
		usleep_range(CORE_POLL_US, 2 * CORE_POLL_US);
	}
}

/* The caller has a reference. */
void task_stop(struct task *task, enum hyplet_reason reason)
{
	task_halt(task, reason);
	await_end(task);
	controllers_await_return(task);
}

/* A program that exits leaves nothing to reset, unless it drove outputs. */
static bool is_failure(const struct task *task, enum hyplet_reason reason)
{
	if (reason == HYPLET_PROCESS_GONE && !task->config.output_count)
		return task->state == HYPLET_RUNNING &&
		       !(task->config.flags & HYPLET_TASK_EMBEDDED);
	return reason != HYPLET_OK;
}

static void blame(struct job *job, enum hyplet_reason reason)
{
	struct hyplet_fault fault = { .reason = reason, .time_ns = ktime_get_raw_ns() };

	job_blame(job, &fault);
	job->failed = true;
}

/* Returns once its job can't run again, or is known to be out of reach. */
static void stop_part(struct task *task)
{
	enum hyplet_reason reason = atomic_read(&task->halt);

	if (task->state == HYPLET_RUNNING) {
		if (task->trigger->stop(task)) {
			task->head->abandoned = true;
			reason = HYPLET_CORE_LOST;
		}
		if (!task->config.bus.first_sharer)
			job_make_safe(&task->job);
		running_remove(task);
	}
	if (!task->job.failed && is_failure(task, reason))
		blame(&task->job, reason);
}

static void record_end(struct task *head)
{
	bool failed = false;
	struct task *part;

	for_each_part(part, head)
		failed |= part->job.failed;
	for_each_part(part, head) {
		if (failed && !part->job.failed)
			blame(&part->job, HYPLET_CIRCUIT_FAILED);
		job_take_snapshot(&part->job, &part->snapshot);
		if (failed)
			task_keep_failed_recorder(part);
		if (task_is_encrypted(part) && !head->abandoned)
			secret_end(part);
		part->abandoned = head->abandoned;
		part->ended_ns = ktime_get_raw_ns();
		WRITE_ONCE(part->state, failed ? HYPLET_FAILED : HYPLET_STOPPED);
		owner_unbind(&part->owner);
		if (part->feed)
			kept_feed_close(part->feed, failed ? part->job.fault.reason : HYPLET_OK);
		task_wake_readers(part);
	}
	notify_state_change();
}

static bool leaves_no_record(const struct task *head, bool has_started)
{
	const struct task *earlier = head->earlier;

	/* Such a circuit has driven no output, so it has none to hold. */
	if (HYPLET_IN_CIRCUIT(&head->config) && !has_started)
		return true;
	/* A run that never started changes nothing about the outputs that an earlier one holds. */
	return earlier && (earlier->state == HYPLET_FAILED || earlier->keep_outputs);
}

static void dispose_of_lines(struct task *head, bool has_started)
{
	struct task *part;

	if (leaves_no_record(head, has_started)) {
		rerun_undo(head);
		task_forget(head);
		return;
	}
	rerun_commit(head);
	/* A board may let a released line float, so after a failure the outputs stay driven. */
	for_each_part(part, head) {
		if (head->state == HYPLET_FAILED || head->keep_outputs)
			lines_keep_only_outputs(&part->lines);
		else
			lines_release(&part->lines);
	}
}

/*
 * Every task ends in this order. It is halted. Its core makes the outputs safe, flushes its TLB and
 * only then lets go. Linux makes the outputs safe too, in case the core couldn't, and frees the
 * pages. This may wait for the core with the lock held, so it is for callers that can't drop the
 * lock. Others use task_stop().
 */
void task_end(struct task *task, enum hyplet_reason reason)
{
	struct task *head = task->head, *part;
	bool has_started = head->state == HYPLET_RUNNING;

	if (!task_is_live(task))
		return;
	task_halt(task, reason);
	for_each_part(part, head)
		stop_part(part);
	/* Until all had stopped, a shared bus may have been carrying another member's safe_send. */
	for_each_part(part, head)
		if (part->state == HYPLET_RUNNING && part->config.bus.first_sharer)
			job_make_safe(&part->job);
	record_end(head);
	if (head->abandoned)
		return;

	for_each_part(part, head)
		task_release_resources(part);
	dispose_of_lines(head, has_started);
	module_put(THIS_MODULE);
}

void task_keep_outputs(struct task *task, bool keep)
{
	struct task *part;

	task->head->keep_outputs = keep;
	if (keep || task->state != HYPLET_STOPPED)
		return;
	for_each_part(part, task)
		lines_release(&part->lines);
	controllers_review();
}
