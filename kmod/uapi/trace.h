/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A trace: the cycles that a task's recorder has kept around its failure, or around its worst. */
#ifndef UAPI_TRACE_H
#define UAPI_TRACE_H

#include "abi.h"

/* A trace has at least this many cycles if the task has run them, and at most the second. */
#define HYPLET_TRACE_LEAST_CYCLES 256
#define HYPLET_TRACE_MOST_CYCLES 384

#define HYPLET_TRACED_HELD_SAFE (1U << 0) /* by a safe_if */
#define HYPLET_TRACED_NO_CALL (1U << 1) /* so call_ns and result mean nothing */

/* All is as it was at the cycle's end. */
struct hyplet_traced_cycle {
	__u64 time_ns; /* of its start */
	__u64 lateness_ns;
	__u64 call_ns;
	__s64 result; /* what the hyplet returned */
	__u32 inputs; /* masks of the lines that are active */
	__u32 outputs;
	__u32 null_readings; /* a mask too */
	__u32 flags;
	__u64 words[]; /* the readings, and then the values */
};

struct hyplet_trace_columns {
	__u64 count;
	struct hyplet_trace_column {
		char name[HYPLET_NAME_SIZE];
		__u64 type; /* enum hyplet_type */
	} at[HYPLET_MAX_VARIABLES];
};

struct hyplet_trace_layout {
	/* The levels of a poller's or a timer's lines. Other offlets have readings instead. */
	struct hyplet_trace_columns inputs;
	struct hyplet_trace_columns outputs;
	struct hyplet_trace_columns readings; /* the offlet's columns */
	struct hyplet_trace_columns values; /* the hyplet's */
	__u32 has_hyplet;
	__u32 has_safe_if;
};

struct hyplet_trace {
	__u64 count; /* of its cycles, which follow one another with no gap */
	__u64 first_cycle; /* the first one's number, from 0 */
	__u64 is_of_failure; /* or of its latest cycles, with no `fault`; or else of the worst */
	__u64 marked; /* the index of the last cycle before the failure, or of the worst */
	struct hyplet_trace_layout layout;

	/* Whoever keeps the recorder adds these two. */
	char task[HYPLET_NAME_SIZE];
	struct hyplet_fault fault; /* of a failure, which may be an earlier run's */

	__u64 cycle_words[]; /* see hyplet_trace_cycle() */
};

#define HYPLET_TRACE_MOST_BYTES        \
	(sizeof(struct hyplet_trace) + \
	 HYPLET_TRACE_MOST_CYCLES *    \
		 (sizeof(struct hyplet_traced_cycle) + sizeof(__u64) * 2 * HYPLET_MAX_VARIABLES))

enum hyplet_trace_choice {
	HYPLET_TRACE_FAILURE_OR_WORST, /* the latest failure since its reset, if it has had one */
	HYPLET_TRACE_WORST, /* of its latest run */
};

/* On /dev/hyplet. A task with no recorder, or no cycle, gives a trace whose count is 0. */
struct hyplet_trace_query {
	__u32 id;
	__u32 choice;
	__u64 trace; /* a pointer to HYPLET_TRACE_MOST_BYTES */
};

#define HYPLET_TRACE _IOW(HYPLET_IOC, 0x5f, struct hyplet_trace_query)

static inline __u64 hyplet_traced_cycle_bytes(const struct hyplet_trace_layout *layout)
{
	return sizeof(struct hyplet_traced_cycle) +
	       (layout->readings.count + layout->values.count) * sizeof(__u64);
}

static inline __u64 hyplet_trace_bytes(const struct hyplet_trace_layout *layout, __u64 cycles)
{
	return sizeof(struct hyplet_trace) + cycles * hyplet_traced_cycle_bytes(layout);
}

static inline struct hyplet_traced_cycle *hyplet_trace_cycle(const struct hyplet_trace *trace,
							     __u64 index)
{
	return (void *)((char *)trace + hyplet_trace_bytes(&trace->layout, index));
}

#endif
