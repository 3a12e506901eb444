/* SPDX-License-Identifier: MIT */
/*
 * What the thread's port and the simulator's port have in common. Both call a hyplet as an ordinary
 * function. They must agree on struct port_call, because it is part of struct job, and the code
 * that only handles jobs is compiled once for both.
 */
#ifndef LOCAL_LOCAL_CALL_H
#define LOCAL_LOCAL_CALL_H

struct port_call {
	long (*function)(long, long, long, long);
};

struct port_outcome {
	bool returned;
	long result;

	/* The engine only hands these on to port_explain(). */
	u64 syndrome, pc;
};

#endif
