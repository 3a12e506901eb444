/* SPDX-License-Identifier: MIT */
/* The processors that a hyplet may be built for. A machine is one of ELF's, such as EM_RISCV. */
#ifndef HYPFILE_ARCHITECTURE_H
#define HYPFILE_ARCHITECTURE_H

#include "isa/instruction_set.h"

/* The ELF machine that this program is built for */
unsigned int architecture_own(void);

/* As users know it, such as "riscv64" */
const char *architecture_name(unsigned int machine);

/* NULL unless a held core can be of that kind */
const struct instruction_set *architecture_instructions(unsigned int machine);

/*
 * Refuses an ELF file that this machine can't load, and says what it is for. With @only_to_check,
 * one for any kind of held core will do. What has no ELF header is left to elf_file_open().
 */
int architecture_check(const char *bytes, size_t size, const char *path, bool only_to_check);

#endif
