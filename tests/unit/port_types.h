/* SPDX-License-Identifier: MIT */
#ifndef TESTS_PORT_TYPES_H
#define TESTS_PORT_TYPES_H

#define PORT_MAX_JOBS HYPLET_CORE_TASKS

/* What a hyplet passes to hyp_next() */
enum asks {
	ASKS_NOTHING,
	ASKS_BEFORE_ITS_DEADLINE,
	ASKS_ANY_TIME,
	PULSES_AND_IS_STOPPED,
	PULSES_AND_IS_KILLED
};

struct port_call {
	enum asks asks;
	u64 owed_ns; /* the time of a call that it has asked for and must get, or 0 */
	u64 crash_at;
	u64 now_ns; /* of the call in progress */
	u64 ticks_left;
};

struct port_outcome {
	bool returned;
	long result;
	u64 syndrome, pc;
	bool was_interrupted;
};

#endif
