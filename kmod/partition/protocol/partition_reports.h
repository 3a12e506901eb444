/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The memory in which a partition's tasks report. Firmware lets Linux read it and not write it, so
 * the engine keeps its rings, statistics and recorders here, and nothing is copied for a reader.
 *
 * Times are by the partition's own clock, which counts from the board's reset and is the same
 * across Linux's restarts. A payload outlasts an upgrade of offletd, so any change here or in
 * uapi/partition_page.h raises PARTITION_PROTOCOL.
 */
#ifndef PROTOCOL_PARTITION_REPORTS_H
#define PROTOCOL_PARTITION_REPORTS_H

#include "engine/job_stats.h"
#include "uapi/partition_page.h"

#define PARTITION_MAGIC 0x3e1074656c66666fULL
#define PARTITION_PROTOCOL 1
_Static_assert(HYPLET_ABI == 8, "struct hyplet_config is part of PARTITION_PROTOCOL: raise both");

/* How long after its tasks have begun a payload is PARTITION_UNDER_WAY at the latest */
#define PARTITION_FIRST_CYCLES_MS 100

enum partition_state {
	PARTITION_BOOTING,
	PARTITION_UNDER_WAY, /* every task has had its first cycle */

	/* In the others no task runs, whatever its news says. The pins are safe, or untouched. */
	PARTITION_DAMAGED, /* the payload's file is */
	PARTITION_NO_TIMER, /* its interrupt doesn't come, so no budget could be enforced */
	PARTITION_TOO_SLOW, /* with this board's clock_costs, `culprit` might miss a deadline */
	PARTITION_REFUSED, /* the offlet of `culprit` refuses its lines or settings */
	PARTITION_CRASHED, /* the engine itself has faulted, at `crash_pc` */
	PARTITION_STATES
};

#define PARTITION_ALLOWS_SET (1U << 0)
#define PARTITION_RESTARTS_LINUX (1U << 1) /* its file asks for that */
#define PARTITION_FIRMWARE_RESTARTS (1U << 2) /* and firmware has offlet's extension */

/* Why Linux was restarted */
enum partition_cause {
	PARTITION_AFTER_REBOOT = 1, /* it had stopped all its harts */
	PARTITION_AFTER_PANIC,
	PARTITION_AFTER_SILENCE,
};

enum partition_answer {
	PARTITION_DONE,
	PARTITION_NOT_ALLOWED, /* by the partition's file */
	PARTITION_NOT_VALID, /* no such task or parameter, a wired one, or a value out of range */
	PARTITION_NOT_RUNNING,
	PARTITION_BUSY, /* the statistics from before the last clearing are still being wiped */
};

/* What the payload copies from one job, in its chores. The tasks take turns. */
struct partition_news {
	u64 version; /* odd while this is being written */
	u64 state; /* enum hyplet_state */
	u64 started_ns;
	u64 ended_ns;
	u64 held_safe;
	u64 stats_in_use; /* an index in the task's `stats` */
	struct hyplet_counters counters;
	struct hyplet_fault fault;
	u64 null_values; /* a mask */
	u64 values[HYPLET_MAX_VARIABLES];
	u64 params[HYPLET_MAX_VARIABLES];
};

#define PARTITION_RECORDER_BYTES (448U << 10)

/* A lone task, or one part of a circuit. A circuit's parts are in their order, the head first. */
struct partition_task {
	/* The payload keeps each ring's tail at its head, so a reader must look out for laps. */
	struct hyplet_shared shared;

	/* These don't change once the state is past PARTITION_BOOTING. */
	struct hyplet_config config __attribute__((__aligned__(PARTITION_PAGE_BYTES)));
	struct hyplet_variables values, params; /* but for `bits` and `is_null`, which are news */
	struct hyplet_costs costs;
	u64 digest;
	u64 recorder_bytes; /* 0 if it has none */

	struct partition_news news own_cache_line;

	/* Once the news has HYPLET_FAILED: what a failed assert() says. Other faults have none. */
	struct hyplet_place place;

	struct job_stats stats[2] own_cache_line;
	char recorder[PARTITION_RECORDER_BYTES] own_cache_line;
};

struct partition_reports {
	/* These three keep their places in every protocol. Linux's entry waits on the third. */
	u64 magic;
	u64 protocol;
	u64 state; /* enum partition_state; all that is fixed is in place before it changes */

	u64 culprit; /* an index in `tasks` */
	u64 crash_pc;
	u64 flags;
	u64 hart;
	u64 counter_hz;
	struct hyplet_clock clock;
	u64 task_count;

	u64 progress own_cache_line; /* it moves about once a millisecond while the payload lives */
	u64 linux_restarts;
	u64 restart_cause; /* of the latest; enum partition_cause */
	u64 restarted_ns;
	u64 answer; /* to the latest order; enum partition_answer */
	u64 answered_checksum; /* tells that order from another that was given the same number */
	u64 orders_answered; /* it changes after those two, and after the news shows the effect */

	struct partition_task tasks[];
};

static inline u64 partition_reports_bytes(u64 task_count)
{
	return sizeof(struct partition_reports) + task_count * sizeof(struct partition_task);
}

_Static_assert(sizeof(struct partition_reports) + sizeof(struct partition_task) <= 2 << 20,
	       "the manual says that 2 MiB for each task is enough");

#endif
