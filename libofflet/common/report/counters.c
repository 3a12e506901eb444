// SPDX-License-Identifier: MIT
/* The list of counters, in the order of the JSON report. counters.h explains the members. */
#include "counters.h"

#define IN_STATUS(member) offsetof(struct hyplet_status, member)

const struct counter report_counters[] = {
	{
		.name = "cycles",
		.help = "Deadlines served",
		.offset = IN_STATUS(counters.cycles),
		.metric = "cycles_total",
		.heading = "CYCLES",
		.summary = SUMMARY_ALWAYS,
	},
	{
		.name = "missed",
		.help = "Deadlines skipped",
		.offset = IN_STATUS(counters.missed),
		.metric = "missed_total",
		.heading = "MISSED",
		.summary = SUMMARY_ALWAYS,
		.is_trouble = true,
	},
	{
		.name = "overruns",
		.help = "Cycles that ended after the next deadline",
		.offset = IN_STATUS(counters.overruns),
		.metric = "overruns_total",
		.heading = "OVERRUNS",
		.summary = SUMMARY_ALWAYS,
		.is_trouble = true,
	},
	{
		.name = "over_budget",
		.help = "Calls that passed their budget",
		.offset = IN_STATUS(counters.over_budget),
		.metric = "over_budget_total",
		.heading = "OVER-BUDGET",
		.summary = SUMMARY_IF_ANY_AT_END,
		.is_trouble = true,
	},
	{
		.name = "runaways",
		.help = "Calls cut off after their budget and grace",
		.offset = IN_STATUS(counters.runaways),
		.metric = "runaways_total",
		.heading = "RUNAWAYS",
		.summary = SUMMARY_ALWAYS,
		.is_trouble = true,
		.survives_rerun = true,
	},
	{
		.name = "faults",
		.help = "Calls that faulted",
		.offset = IN_STATUS(counters.faults),
		.metric = "faults_total",
		.heading = "FAULTS",
		.summary = SUMMARY_ALWAYS,
		.is_trouble = true,
		.survives_rerun = true,
	},
	{
		.name = "throttled",
		.help = "Interrupts that came too soon",
		.offset = IN_STATUS(counters.throttled),
		.metric = "throttled_total",
		.summary = SUMMARY_IF_ANY,
	},
	{
		.name = "lost",
		.help = "Rows and prints that a full ring dropped",
		.offset = IN_STATUS(lost),
		.metric = "lost_total",
		.heading = "LOST",
		.summary = SUMMARY_ALWAYS,
		.is_trouble = true,
	},
	{
		.name = "max_gap_ns",
		.help = "The longest time between two cycles",
		.offset = IN_STATUS(lateness.max_gap_ns),
		.unit = COUNTER_NANOSECONDS,
	},
	{
		.name = "extra_calls",
		.help = "Calls that hyp_next() asked for",
		.offset = IN_STATUS(counters.extra_calls),
		.metric = "extra_calls_total",
	},
	{
		.name = "timed_edges",
		.help = "Edges made for hyp_output_at()",
		.offset = IN_STATUS(counters.timed_edges),
		.metric = "timed_edges_total",
	},
	{
		.name = "max_extra_lateness_ns",
		.help = "The latest start of any extra call or timed edge",
		.offset = IN_STATUS(lateness.max_extra_lateness_ns),
		.unit = COUNTER_NANOSECONDS,
		.metric = "extra_lateness_max_seconds",
	},
	{
		.name = "lost_safe_sends",
		.help = "Ends at which a bus's device didn't take its safe_send",
		.offset = IN_STATUS(counters.lost_safe_sends),
		.metric = "lost_safe_sends_total",
		.summary = SUMMARY_IF_ANY,
	},
	{
		.name = "underruns",
		.help = "Times that the feed ran dry before its sender had finished",
		.offset = IN_STATUS(counters.underruns),
		.metric = "underruns_total",
		.summary = SUMMARY_IF_ANY,
	},
};

const size_t report_counter_count = ARRAY_SIZE(report_counters);
_Static_assert(ARRAY_SIZE(report_counters) <= MOST_COUNTERS, "raise MOST_COUNTERS");

uint64_t counter_read(const struct counter *counter, const struct hyplet_status *status)
{
	return *(const __u64 *)((const char *)status + counter->offset);
}

void counter_add(const struct counter *counter, struct hyplet_status *status, uint64_t amount)
{
	*(__u64 *)((char *)status + counter->offset) += amount;
}
