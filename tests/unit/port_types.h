/* SPDX-License-Identifier: MIT */
#ifndef TESTS_PORT_TYPES_H
#define TESTS_PORT_TYPES_H

struct port_call {
	bool asks_for_more;
	u64 crash_at;
};

struct port_outcome {
	bool returned;
	long result;
	u64 syndrome, pc;
};

#endif
