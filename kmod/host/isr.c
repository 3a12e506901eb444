// SPDX-License-Identifier: GPL-2.0-only
#include "isr.h"

#include <linux/tracepoint.h>

#include "engine/cycle.h"
#include "monitor.h"
#include "online.h"
#include "support.h"

int isr_claim(struct task *task, char *why)
{
	struct isr *isr = memory_alloc(sizeof(*isr));

	if (!isr)
		return -ENOMEM;
	isr->task = task;
	isr->least_gap = timebase_ticks(&timebase, task->config.interrupt.min_gap_ns);
	task->trigger_data = isr;
	task->job.due = 0;
	return online_claim(task, why);
}

/* The hyplet rests at least as long as it ran, so a storm leaves Linux half of the core. */
static void plan_next_call(struct isr *isr, struct job *job, u64 start)
{
	u64 rested = 2 * arch_counter() - start;

	if (job->period) {
		job->counters.missed += job_skip(job, rested) - 1;
		WRITE_ONCE(job->due, job_deadline(job));
	} else {
		WRITE_ONCE(job->due, max(start + isr->least_gap, rested));
	}
}

/* Out of line, so that isr_serve() reaches the hyplet without setting up for any of this. */
static noinline void finish_cycle(struct task *task, int err, long result)
{
	struct job *job = &task->job;

	if (err)
		job->failed = true;
	else if (job->ops->finish)
		job->ops->finish(&job->io, result);
	else if (result)
		WRITE_ONCE(job->shared->wakes, READ_ONCE(job->shared->wakes) + 1);
	count_cycle(job, clock_span_ns(&job->clock, (job->start - job->due) & job->lateness_mask),
		    job->start_ns);
	if (job->failed) {
		job_make_safe(job);
		job->phase = JOB_ENDED;
	}
	plan_next_call(task->trigger_data, job, job->start);
}

/* Returns whether the task's process has news. */
static __always_inline bool run_cycle(struct task *task, u64 now)
{
	struct job *job = &task->job;
	const struct offlet_ops *ops = job->ops;
	u64 now_ns = clock_time_ns(&job->clock, now), wakes = READ_ONCE(job->shared->wakes);
	long result = 0;
	int err;

	job->start = now;
	job->start_ns = now_ns;
	if (job->io.edge)
		job->io.edge->set(job->io.edge->chip, job->io.edge->offset, job->io.edge_level);
	if (ops->begin)
		ops->begin(&job->io, now_ns);
	err = online_call(task, now, now_ns, job->io.args, &result);
	finish_cycle(task, err, result);
	online_prepare(job);
	return job->failed || wakes != READ_ONCE(job->shared->wakes);
}

bool isr_serve(struct isr *isr)
{
	struct task *task = isr->task;
	struct job *job = &task->job;
	unsigned long flags = online_lock();
	bool served = true, news = false;
	u64 now = arch_counter();

	if (likely(job->phase == JOB_WAITING && now >= job->due)) {
		news = run_cycle(task, now);
	} else if (job->phase == JOB_WAITING) {
		job->counters.throttled += !job->period;
		served = false;
	}
	online_unlock(flags);
	if (news)
		monitor_kick();
	return served;
}

u64 isr_wait_ns(const struct isr *isr)
{
	const struct job *job = &isr->task->job;
	s64 ticks = (s64)(READ_ONCE(job->due) - arch_counter());

	return ticks > 0 ? clock_span_ns(&job->clock, ticks) + 1 : 0;
}

static void match_tracepoint(struct tracepoint *tracepoint, void *data)
{
	if (!strcmp(tracepoint->name, "irq_handler_entry"))
		((struct isr *)data)->tracepoint = tracepoint;
}

int isr_hook(struct isr *isr, isr_hook_fn *hook)
{
	int err;

	for_each_kernel_tracepoint(match_tracepoint, isr);
	err = isr->tracepoint ? tracepoint_probe_register(isr->tracepoint, hook, isr) : -EOPNOTSUPP;
	if (!err)
		isr->hook = hook;
	return err;
}

void isr_unhook(struct isr *isr)
{
	if (!isr->hook)
		return;
	tracepoint_probe_unregister(isr->tracepoint, isr->hook, isr);
	tracepoint_synchronize_unregister();
	isr->hook = NULL;
}
