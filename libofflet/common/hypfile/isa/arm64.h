/* SPDX-License-Identifier: MIT */
/* The decoder of arm64's instructions, for both analysers. */
#ifndef HYPFILE_ISA_ARM64_H
#define HYPFILE_ISA_ARM64_H

#include "instruction.h"

#define ARM64_INSTRUCTION_SIZE 4U

/* A stub in the procedure linkage table loads its slot within this many bytes of its start. */
#define ARM64_PLT_LOAD_WITHIN (3 * ARM64_INSTRUCTION_SIZE)

/* Loading a slot takes two instructions, so a decoder has a memory. Start it as all zeros. */
struct arm64_decoder {
	uint64_t page_in[32]; /* for each register, the page that adrp put there, or 0 */
};

/* Decodes the instruction at @bytes, which would run at @address. Take instructions in order. */
struct instruction arm64_decode(struct arm64_decoder *decoder, uint64_t address, const void *bytes);

#endif
