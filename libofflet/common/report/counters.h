/* SPDX-License-Identifier: MIT */
/*
 * The one list of a task's counters. The JSON report, the D-Bus properties, the text summary, the
 * columns of `offletctl status` and the Prometheus metrics are all made from it.
 */
#ifndef REPORT_COUNTERS_H
#define REPORT_COUNTERS_H

#include "common/util/util.h"
#include "uapi/abi.h"

/* For arrays that have an element for each counter. The build fails if the list outgrows it. */
#define MOST_COUNTERS 32

enum counter_unit {
	COUNTER_EVENTS, /* how often something has happened */
	COUNTER_NANOSECONDS, /* the longest that something has taken */
};

/* When the summary's line of counters shows one. The line has the groups in this order. */
enum counter_summary {
	SUMMARY_NEVER,
	SUMMARY_ALWAYS,
	SUMMARY_IF_ANY,
	SUMMARY_IF_ANY_AT_END,
};

struct counter {
	const char *name; /* the JSON key; the D-Bus property is the same in CamelCase */
	const char *help; /* a sentence, without its full stop */
	size_t offset; /* of its __u64 in struct hyplet_status */
	enum counter_unit unit;
	const char *metric; /* Prometheus's name for it, after "offlet_"; NULL for no metric */
	const char *heading; /* of its column in `offletctl status`; NULL for no column */
	enum counter_summary summary;
	bool is_trouble; /* its column is coloured when it isn't 0 */
	bool survives_rerun; /* the next run of the same task counts on from it */
};

extern const struct counter report_counters[];
extern const size_t report_counter_count;

uint64_t counter_read(const struct counter *counter, const struct hyplet_status *status);
void counter_add(const struct counter *counter, struct hyplet_status *status, uint64_t amount);

#endif
