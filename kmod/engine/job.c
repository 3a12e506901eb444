// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The rarer steps in a job's life. */
#include "job.h"

#include "outputs.h"
#include "uapi/ring.h"

/*
 * The exact answer needs a division by the 128-bit period, which the kernel doesn't have. So this
 * divides by the period rounded up to whole ticks, which never skips too far, and repeats on what
 * is left. Each round shrinks the distance by a factor of about the period, so there are few.
 */
u64 job_skip(struct job *job, u64 now)
{
	u64 longer_period = (u64)(job->period >> 64) + 1, skipped = 0;

	while ((s64)(now - job_deadline(job)) >= 0) {
		u64 periods = (now - job_deadline(job)) / longer_period;

		if (!periods)
			periods = 1;
		job->deadline += job->period * periods;
		skipped += periods;
	}
	return skipped;
}

u64 job_skip_to_end(struct job *job, u64 now)
{
	return job_skip(job, now < job->end ? now : job->end - 1);
}

void job_catch_up(struct job *job, u64 start)
{
	if (job->period)
		job->counters.missed += job_skip_to_end(job, start);
	else
		job->deadline = (u128)start << 64;
}

static bool period_has_fraction(const struct job *job)
{
	return (u64)job->period != 0;
}

static void find_first_deadline(struct job *job, u64 start)
{
	if (job->period && start)
		job_skip(job, start - 1);
	else if (!job->period)
		job->deadline = (u128)start << 64;
	job->latest.time_ns = clock_time_ns(&job->clock, job_deadline(job));
}

static void find_end(struct job *job, u64 start)
{
	if (job->duration && start + job->duration < job->end) {
		job->finish_at = start + job->duration;
		job->end = job->finish_at;
		/*
		 * A run of n periods should have n cycles. If the period has a fraction of a tick,
		 * rounding can put deadline n + 1 one tick before the finish, so leave that tick
		 * out.
		 */
		if (period_has_fraction(job) && job->duration > 1)
			job->end--;
	}
}

void job_begin(struct job *job, u64 start)
{
	find_first_deadline(job, start);
	find_end(job, job_deadline(job));
	WRITE_ONCE(job->started_ns, job->latest.time_ns);
}

void job_begin_together(struct job *job, u64 start)
{
	if (job->is_idle)
		job->deadline = (u128)JOB_NEVER << 64;
	else
		find_first_deadline(job, start);
	find_end(job, start);
	WRITE_ONCE(job->started_ns, clock_time_ns(&job->clock, start));
}

void job_wake(struct job *job)
{
	ring_bell(job->shared);
}

void job_emit(struct job *job, u64 now_ns)
{
	struct hyplet_row *row;
	u64 position;

	job->has_row = true;
	row = row_reserve(job->shared, job->columns, now_ns, &position);
	if (!row)
		return;
	row->nulls = job->io.nulls;
	for (u64 i = 0; i < job->columns; i++)
		row->values[i] = job->io.row[i];
	ring_publish(&job->shared->rows, position);
}

void job_blame(struct job *job, const struct hyplet_fault *fault)
{
	job->fault = *fault;
	/* Pairs with the barrier in job_report(): whoever sees the count sees the fault. */
	smp_wmb();
	if (fault->reason == HYPLET_RUNAWAY)
		job->counters.runaways++;
	else if (HYPLET_IS_OWN_FAULT(fault->reason))
		job->counters.faults++;
	WRITE_ONCE(job->shared->mishaps, job_mishaps(job));
	/* Pairs with the acquire in sum_of_news(): whoever is woken finds the counters raised. */
	smp_store_release(&job->mishaps, job_mishaps(job));
}

/* A request isn't just dropped, because it may be for the end of a pulse, which would never come.
 */
static enum hyplet_reason reason_to_refuse(u64 asks)
{
	/* This comes first, since a hyplet may well give up because of it. */
	if (asks & HYPLET_ASKS_TO_UNDERRUN)
		return HYPLET_UNDERRUN;
	if (asks & HYPLET_ASKS_TO_FAIL)
		return HYPLET_GAVE_UP;
	if (asks & HYPLET_ASKS_FOR_CALL)
		return HYPLET_NEXT_UNSUPPORTED;
	if (asks & HYPLET_ASKS_FOR_EDGES)
		return HYPLET_EDGES_UNSUPPORTED;
	return HYPLET_OK;
}

bool job_blame_for_asks(struct job *job, u64 allowed, u64 pc)
{
	struct hyplet_fault fault = {
		.reason = reason_to_refuse(READ_ONCE(job->shared->asks) & ~allowed),
		.time_ns = READ_ONCE(job->shared->now_ns),
		.pc = pc,
	};

	WRITE_ONCE(job->shared->asks, 0);
	if (!fault.reason)
		return false;
	job_blame(job, &fault);
	return true;
}

void job_check_lateness(struct job *job, u64 late_ns, u64 now_ns)
{
	if (!job->fail_over_ns || late_ns <= job->fail_over_ns || job->failed)
		return;
	job_blame(job, &(struct hyplet_fault){ .reason = HYPLET_TOO_LATE, .time_ns = now_ns });
	job->failed = true;
}

static void make_some_safe(struct job *job, u32 outputs)
{
	u32 wired = all_pins(job->io.output_count);

	outputs_set(job, outputs & wired & ~job->safe_hold, job->safe_active);
}

/* A pulse ends before the levels that prepared for it, such as a motor's direction. */
void job_make_safe(struct job *job)
{
	const struct transfer *transfer = &job->transfer;
	u32 first = READ_ONCE(job->left_safe_last);

	if (READ_ONCE(job->leaves_pins_alone))
		return;
	/* The lines are the other member's to make safe, and ours rest while it has them. */
	if (transfer->config && transfer_has_lent_bus(transfer))
		return;
	make_some_safe(job, first);
	make_some_safe(job, ~first);
	if (transfer->driver && transfer->driver->make_safe)
		transfer->driver->make_safe(job);
}

void job_set(struct job *job, const struct hyplet_set *set, u64 now_ns)
{
	for (u32 mask = set->mask; mask; mask &= mask - 1) {
		unsigned int i = __builtin_ctz(mask);

		WRITE_ONCE(*job->params[i], set->bits[i]);
	}
	WRITE_ONCE(job->shared->last_set_ns, now_ns);
}
