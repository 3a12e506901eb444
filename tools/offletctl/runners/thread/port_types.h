/* SPDX-License-Identifier: MIT */
#ifndef RUNNERS_PORT_TYPES_H
#define RUNNERS_PORT_TYPES_H

#define PORT_MAX_JOBS HYPLET_CORE_TASKS

struct port_call {
	long (*function)(long, long, long, long);
};

struct port_outcome {
	bool returned;
	long result;
	u64 syndrome, pc;
};

#endif
