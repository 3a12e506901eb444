/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a status says of how long calls take, and of why cycles were late. It is part of abi.h. */
#ifndef UAPI_CYCLE_TIMES_H
#define UAPI_CYCLE_TIMES_H

#include <linux/types.h>

/* Of all of a hyplet's calls, extra ones too. Time that a call spends interrupted is left out. */
struct hyplet_call_times {
	__u64 count; /* with 0, the rest mean nothing */
	__u64 sum_ns;
	__u64 min_ns;
	__u64 p99_ns; /* at most 0.8% too high */
	__u64 max_ns;
	__u64 max_at_ns;
};

/* What admission counts for a task, from which the daemon reckons its core's load */
struct hyplet_costs {
	__u64 step_ns; /* a cycle, an extra call or a timed edge, less the hyplet's own time */
	__u64 transfer_ns; /* a cycle's transfer on a bus */
	__u64 each_period_ns; /* a whole cycle, and one extra call or edge if it may have any */
};

/* What took most of the time from a cycle's deadline to its start */
enum hyplet_cause {
	HYPLET_CAUSE_NONE, /* nothing else had the core, and the cycle was hardly late */
	HYPLET_CAUSE_CALL, /* another task's cycle or extra call */
	HYPLET_CAUSE_STEP, /* another task with no hyplet, or its offlet's poll */
	HYPLET_CAUSE_OVERRUN, /* the task's own earlier work */
	HYPLET_CAUSE_CHORES,
	HYPLET_CAUSE_OVERSLEEP, /* a nap that ended too late */
	HYPLET_CAUSE_STALL, /* the core was awake and free, and stood still */
	HYPLET_CAUSE_LINUX, /* for an online hyplet: Linux was late with its timer's interrupt */
	HYPLET_CAUSES
};

#define HYPLET_WORST_CYCLES 10

struct hyplet_late_cycle {
	__u64 time_ns; /* of its start */
	__u64 lateness_ns;
	__u64 cause;
	char behind[64]; /* the name of the task that had the core, or empty */
};

/* The worst comes first, and of equals the earliest. */
struct hyplet_worst_cycles {
	__u64 count;
	struct hyplet_late_cycle at[HYPLET_WORST_CYCLES];
};

#endif
