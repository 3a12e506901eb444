// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The rare calls and cycles that set a record. */
#include "job_stats.h"

#include "engine.h"

void job_use_stats(struct job *job, struct job_stats *stats)
{
	WRITE_ONCE(job->stats, stats);
	job->brief_calls = stats->calls.brief;
	job->notable_call = 0;
	job->notable_lateness_ns = 0;
}

static void count_long_call(struct call_times *calls, u64 ticks)
{
	calls->long_buckets[stats_bucket(ticks)]++;
	calls->sum_of_long += ticks;
	if (!calls->least_of_long || ticks < calls->least_of_long)
		calls->least_of_long = ticks;
}

void job_count_notable_call(struct job *job)
{
	struct call_times *calls = &job->stats->calls;
	u64 ticks = job->latest.call_ticks;
	bool is_first = !job->notable_call;

	if (ticks < BRIEF_CALL_TICKS)
		calls->brief[ticks]++;
	else
		count_long_call(calls, ticks);
	if (ticks <= calls->most && !is_first)
		return;
	calls->most = ticks;
	calls->most_at_ns = job->start_ns;
	job->notable_call = ticks < BRIEF_CALL_TICKS ? ticks + 1 : BRIEF_CALL_TICKS;
}

/* Of equals this is the latest, so that the earliest stay. */
static struct hyplet_late_cycle *least_late(struct hyplet_worst_cycles *worst)
{
	struct hyplet_late_cycle *least = worst->at;

	for (struct hyplet_late_cycle *at = least + 1; at < worst->at + HYPLET_WORST_CYCLES; at++)
		if (at->lateness_ns < least->lateness_ns ||
		    (at->lateness_ns == least->lateness_ns && at->time_ns > least->time_ns))
			least = at;
	return least;
}

static void describe_latest(const struct job *job, struct hyplet_late_cycle *cycle)
{
	cycle->time_ns = job->latest.time_ns;
	cycle->lateness_ns = job->latest.lateness_ns;
	cycle->cause = HYPLET_CAUSE_NONE;
	cycle->behind[0] = '\0';
	if (!cycle->lateness_ns)
		return;
	if (!job->engine)
		cycle->cause = HYPLET_CAUSE_LINUX;
	else
		timeline_explain(&job->engine->timeline, job,
				 job->on_demand ? job->ready_at : job->due, cycle);
}

static void enter_among_worst(struct job *job)
{
	struct job_stats *stats = job->stats;
	struct hyplet_worst_cycles *worst = &stats->worst;
	bool is_full = worst->count == HYPLET_WORST_CYCLES;
	struct hyplet_late_cycle *place = &worst->at[is_full ? stats->next_to_go : worst->count];
	u64 brief_ns;

	if (is_full && job->latest.lateness_ns <= place->lateness_ns)
		return;
	WRITE_ONCE(stats->worst_changes, stats->worst_changes + 1);
	/* Pairs with the barrier in copy_worst(): the count is odd before anything changes. */
	smp_wmb();
	describe_latest(job, place);
	if (!is_full)
		worst->count++;
	/* Pairs with the acquire in copy_worst(). */
	smp_store_release(&stats->worst_changes, stats->worst_changes + 1);

	if (worst->count < HYPLET_WORST_CYCLES)
		return;
	place = least_late(worst);
	stats->next_to_go = place - worst->at;
	brief_ns = clock_span_ns(&job->clock, BRIEF_LATENESS_TICKS);
	job->notable_lateness_ns =
		place->lateness_ns < brief_ns ? place->lateness_ns + 1 : brief_ns;
}

void job_count_notable_lateness(struct job *job)
{
	const struct cycle_facts *latest = &job->latest;

	enter_among_worst(job);
	if (!stats_add(&job->stats->lateness, latest->lateness_ns, latest->time_ns))
		return;
	if (job->recorder)
		recorder_mark_worst(job->recorder, job->io.cycle - 1);
	/* Only a new maximum can be the first to pass the task's limit. */
	job_check_lateness(job, latest->lateness_ns, latest->time_ns);
}
