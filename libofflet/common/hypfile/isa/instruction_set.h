/* SPDX-License-Identifier: MIT */
/* All that the analysers know of a processor. Each set has a file of its own in this folder. */
#ifndef HYPFILE_ISA_INSTRUCTION_SET_H
#define HYPFILE_ISA_INSTRUCTION_SET_H

#include <stdbool.h>
#include <stddef.h>

#include "instruction.h"

/* An address takes two instructions to make, so a decoder has a memory. All zeros is a start. */
struct decoder {
	uint64_t base_in[32]; /* for each register, the first part of an address, or 0 */
	uint64_t after_base; /* the address that follows the latest instruction to make one */
	uint64_t global_pointer; /* what the program keeps in that register, or 0 */
	bool has_fixed_addresses; /* the file isn't position-independent, so a number may be one */
};

struct instruction_set {
	/*
	 * Decodes the instruction at @bytes, which would run at @address. Take instructions in
	 * order. Returns false if it is longer than @size.
	 */
	bool (*decode)(struct decoder *decoder, uint64_t address, const void *bytes, size_t size,
		       struct instruction *ret);

	/* A stub in the procedure linkage table loads its slot within this many bytes of its start.
	 */
	unsigned int stub_loads_within;
	bool takes_interrupts; /* the module can run a hyplet on one, online or on a held core */
	const char
		*vector_complaint; /* for NEEDS_SCALABLE_VECTORS, as judge_instruction() gives it */

	/* The rest is NULL or 0 where the set has no such thing. */
	const char *global_pointer_symbol;
	/* Writable sections in which the toolchain keeps constants that the source doesn't name */
	const char *constant_sections[2];
	unsigned int reach; /* how far the second part of an address may move the first */
	/* libgcc's functions with this prefix choose their instructions by the byte of this name.
	 */
	const char *helper_prefix, *helper_flag;
};

extern const struct instruction_set arm64_instructions, riscv_instructions;

#endif
