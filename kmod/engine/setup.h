/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * From a task's description to a job, and from a job to its status. Every runtime does both through
 * these functions, in Linux or in a process. None of them is real-time.
 *
 * To set up a job: call job_init(); fill in the drivers of its pins and call debounce_install(); if
 * it has a hyplet, fill in `call`, `values` and `params`; call job_limit(); then attach it.
 */
#ifndef ENGINE_SETUP_H
#define ENGINE_SETUP_H

#include "job.h"

/*
 * The part of a task's status that is read from its hyplet's memory. The job's owner keeps this
 * copy, so that it can still report once that memory is gone.
 */
struct job_snapshot {
	u64 lost; /* rows and prints that found their ring full */
	struct hyplet_variables values; /* with no hyplet, the offlet's columns */
	struct hyplet_variables params;
	struct hyplet_feed_status feed;
	u64 underruns;
	struct hyplet_costs costs;
};

/* The longest that one cycle of such a task can keep its core. */
u64 job_cost_ns(const struct hyplet_config *config, const struct offlet_ops *ops);

/* The part of that which is not its hyplet's, and can't be interrupted. */
u64 job_step_cost_ns(const struct hyplet_config *config, const struct offlet_ops *ops);

/* What its core's load is reckoned from */
struct hyplet_costs job_costs(const struct hyplet_config *config, const struct offlet_ops *ops);

/* job_init() does this. Do it again if the lines in @config turn out to have other banks. */
void job_count_costs(struct job *job, struct job_snapshot *snapshot,
		     const struct hyplet_config *config, const struct timebase *base);

/* 0 if no engine's deadline runs the task. */
u64 job_period_ns(const struct hyplet_config *config);

/* Whether the task might get extra calls, by asking for them with hyp_next(). */
bool job_may_ask(const struct hyplet_config *config, const struct offlet_ops *ops);

/* The same for the edges of hyp_output_at() */
bool job_may_queue_edges(const struct hyplet_config *config, const struct offlet_ops *ops);

/* The names and types of the columns that an offlet's rows have when the task has no hyplet. */
void job_columns(const struct hyplet_config *config, const struct offlet_ops *ops,
		 struct hyplet_variables *columns);

/* Whether the job's offlet has such a column, even beside a hyplet, and if so of which @type. */
bool job_has_column(const struct job *job, u32 column, u32 *type);

/* The name of a column that it has */
const char *job_column_name(const struct job *job, const struct hyplet_config *config, u32 column);

/* What a job is made from. The caller owns all of it; all but `base` must last. */
struct job_parts {
	const struct hyplet_config *config;
	const struct offlet_ops *ops;
	const struct timebase *base;
	struct hyplet_shared *shared;
	struct job_stats *stats;
};

/* @job and @snapshot must be zero. Returns 0, or the offlet's refusal of its lines or settings. */
int job_init(struct job *job, struct job_snapshot *snapshot, const struct job_parts *parts);

/* Say how long the job is to run, and how late a cycle may be. */
void job_limit(struct job *job, const struct hyplet_start *start, const struct timebase *base);

/* These may run while an engine has the job. Each field is read whole, but not all at once. */
void job_take_snapshot(const struct job *job, struct job_snapshot *snapshot);
void job_report(const struct job *job, const struct job_snapshot *snapshot,
		struct hyplet_status *status);

/* So may this. It reads the hyplet's memory afresh, and uses @snapshot only for names and types. */
void job_view(const struct job *job, const struct job_snapshot *snapshot, struct hyplet_view *view);

/* Whether @set gives only parameters that exist and have no wire, and only values that they allow
 */
bool params_allow(const struct hyplet_variables *params, const struct hyplet_set *set);

static inline bool job_may_set(const struct job_snapshot *snapshot, const struct hyplet_set *set)
{
	return params_allow(&snapshot->params, set);
}

#endif
