/* SPDX-License-Identifier: MIT */
/* What the analysers need to know of one instruction, in words that suit any processor. */
#ifndef HYPFILE_ISA_INSTRUCTION_H
#define HYPFILE_ISA_INSTRUCTION_H

#include <stdint.h>

/* What it takes to run an instruction. allowed.c says which of these a hyplet may have. */
enum instruction_needs {
	NEEDS_NOTHING,
	NEEDS_FLOATING_POINT, /* or arm64's vector registers, which are the same ones */
	NEEDS_SCALABLE_VECTORS,
	NEEDS_THREAD_POINTER,
	NEEDS_SYSTEM_CALL,
	NEEDS_SYSTEM_REGISTER, /* one that is closed to a hyplet */
	NEEDS_PRIVILEGE,
};

/* Where execution goes afterwards */
enum instruction_flow {
	FLOW_NEXT, /* to the next instruction, perhaps after a call through a pointer */
	FLOW_CALL, /* to the target, and then back to the next instruction */
	FLOW_BRANCH, /* to the target or to the next instruction, by a condition */
	FLOW_JUMP, /* to the target */
	FLOW_EXIT, /* to a place that isn't shown: a return, a jump by pointer or a trap */
};

struct instruction {
	uint32_t encoding;
	unsigned int length; /* in bytes */
	enum instruction_needs needs;
	enum instruction_flow flow;
	uint64_t target; /* of a call, a branch or a jump */
	/* The fixed address that it loads a pointer from, as for an import; otherwise 0 */
	uint64_t slot;
	/* It helps to address something within its set's `reach` of here; otherwise 0 */
	uint64_t near;
};

#endif
