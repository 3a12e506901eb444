// SPDX-License-Identifier: GPL-2.0-only
#include "isr.h"

#include <linux/tracepoint.h>

#include "driver/notify.h"
#include "driver/raw_clock.h"
#include "engine/cycle.h"
#include "engine/wires.h"
#include "online_guard.h"
#include "support/support.h"

int isr_claim(struct task *task, char *why)
{
	struct isr *isr = memory_alloc(sizeof(*isr));

	if (!isr)
		return -ENOMEM;
	isr->task = task;
	isr->least_gap = timebase_ticks(&timebase, task->config.interrupt.min_gap_ns);
	task->trigger_data = isr;
	return online_claim(task, why);
}

/* The hyplet rests at least as long as it ran, so its storm leaves Linux half of the core. */
static void plan_next_call(const struct isr *isr, struct job *job, u64 now)
{
	u64 rested = now + (now - job->start);

	if (!job->period) {
		WRITE_ONCE(job->due, max(job->start + isr->least_gap, rested));
		return;
	}
	job->counters.missed += job_skip_to_end(job, rested);
	WRITE_ONCE(job->due, job_deadline(job));
}

/* Out of line, so that isr_serve() reaches the hyplet without setting up for any of this. */
static noinline void finish_cycle(struct task *task, int err, long result)
{
	struct job *job = &task->job;
	u64 now;

	/* A read of its inputs may have failed it too. */
	if (err || job->failed)
		job->failed = true;
	else if (job->ops->finish)
		job->ops->finish(&job->io, result);
	else if (result)
		job_wake(job);
	count_call(job);
	now = cycle_done(NULL, job, CYCLE_AT_DEADLINE);
	if (job->failed) {
		online_finish(job);
		return;
	}
	if (job->part)
		part_after_call(job->part);
	plan_next_call(task->trigger_data, job, now);
	online_prepare(job);
}

/* Returns whether a circuit's member may be called: the others have started, and none has failed.
 */
static noinline bool prepare_member(struct job *job, u64 now)
{
	const struct circuit *circuit = job->part->circuit;

	if (READ_ONCE(circuit->has_failed)) {
		online_finish(job);
		return false;
	}
	/* Pairs with the release in circuit_agree_start(). */
	if (!smp_load_acquire(&circuit->has_start) || now < circuit->start) {
		if (job->period) {
			job_skip(job, now);
			WRITE_ONCE(job->due, job_deadline(job));
		}
		return false;
	}
	wires_import(job->part);
	part_before_call(job->part);
	return true;
}

/* Returns whether the task's process has news. */
static __always_inline bool run_isr_cycle(struct task *task, u64 now)
{
	struct job *job = &task->job;
	u64 now_ns = clock_time_ns(&job->clock, now), wakes = READ_ONCE(job->shared->wakes);
	long result = 0;
	int err;

	if (unlikely(job->part) && !prepare_member(job, now))
		return false;
	job->start = now;
	job->start_ns = now_ns;
	if (job->io.edge)
		job->io.edge->set(job->io.edge->chip, job->io.edge->offset, job->io.edge_level);
	if (job->ops->begin && job->ops->begin(&job->io, now_ns))
		job->has_row = true;
	/* The budget is the hyplet's alone, so it starts after the pins. */
	err = online_call(task, arch_counter(), now_ns, job->io.args, &result);
	finish_cycle(task, err, result);
	return job->failed || wakes != READ_ONCE(job->shared->wakes);
}

/* The job's time is up, or its next call's has not come. Returns whether it has ended. */
static noinline bool skip_call(struct job *job, u64 now)
{
	if (now < job->end) {
		/* An early tick of a timer is no event. An edge or a driver's interrupt is. */
		if (!job->period)
			job->counters.throttled++;
		return false;
	}
	online_finish(job);
	return true;
}

bool isr_serve(struct isr *isr)
{
	struct task *task = isr->task;
	struct job *job = &task->job;
	bool called = false, news = false;
	unsigned long flags;
	u64 now;

	/* A pseudo-NMI may have interrupted the lock's holder. */
	if (IS_ENABLED(CONFIG_ARM64_PSEUDO_NMI) && in_nmi())
		return false;
	flags = online_lock();
	now = arch_counter();
	if (likely(job->phase == JOB_WAITING)) {
		called = now >= job->due && now < job->end;
		if (likely(called))
			news = run_isr_cycle(task, now);
		else
			news = skip_call(job, now);
	}
	online_unlock(flags);
	if (news)
		notify_monitor();
	return called;
}

u64 isr_wait_ns(const struct isr *isr)
{
	const struct job *job = &isr->task->job;
	s64 ticks = (s64)(READ_ONCE(job->due) - arch_counter());

	if (ticks <= 0)
		return 0;
	/* The conversion rounds down, and a timer that came early would be wasted. */
	return clock_span_ns(&job->clock, ticks) + 1;
}

static void match_tracepoint(struct tracepoint *tracepoint, void *data)
{
	if (!strcmp(tracepoint->name, "irq_handler_entry"))
		((struct isr *)data)->tracepoint = tracepoint;
}

int isr_hook(struct isr *isr, isr_hook_fn *hook)
{
	int err;

	/* Linux declares these functions always, but has them only with tracepoints. */
	if (!IS_ENABLED(CONFIG_TRACEPOINTS))
		return -EOPNOTSUPP;
	for_each_kernel_tracepoint(match_tracepoint, isr);
	if (!isr->tracepoint)
		return -EOPNOTSUPP;
	err = tracepoint_probe_register(isr->tracepoint, hook, isr);
	if (!err)
		isr->hook = hook;
	return err;
}

void isr_unhook(struct isr *isr)
{
	if (!IS_ENABLED(CONFIG_TRACEPOINTS) || !isr->hook)
		return;
	tracepoint_probe_unregister(isr->tracepoint, isr->hook, isr);
	tracepoint_synchronize_unregister();
	isr->hook = NULL;
}
