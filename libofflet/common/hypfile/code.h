/* SPDX-License-Identifier: MIT */
/* Reads a file's instructions in order, for both analysers, whatever their set and their lengths.
 */
#ifndef HYPFILE_CODE_H
#define HYPFILE_CODE_H

#include "elf_file.h"
#include "isa/instruction_set.h"

/* What a file's symbols tell of its code */
struct code {
	const struct instruction_set *set; /* NULL if the file's can't be decoded */
	struct decoder fresh_decoder;
	size_t mark_count;
	struct code_mark
		*marks; /* where functions, code and constants start, in order of address */
};

/* @code starts as all zeros, and needs code_clear() even after a failure. */
int code_survey(struct code *code, Elf *elf);
void code_clear(struct code *code);

/* A pass over some code. Only the first three members are for the caller. */
struct code_reader {
	struct instruction instruction;
	uint64_t address;
	bool is_data; /* the assembler took these bytes for a constant, and not an instruction */

	const struct code *code;
	struct decoder decoder;
	const char *bytes;
	uint64_t start, size, offset;
	size_t next_mark;
};

/* Starts a pass over @size @bytes, which would run at @address. @code must have a set. */
struct code_reader code_read(const struct code *code, uint64_t address, const void *bytes,
			     uint64_t size);
bool code_next(struct code_reader *reader);

#endif
