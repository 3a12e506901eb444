/* SPDX-License-Identifier: MIT */
/* A thin layer over libelf, for the sections, symbols and relocations of a 64-bit object. */
#ifndef HYPFILE_ELF_FILE_H
#define HYPFILE_ELF_FILE_H

#include <gelf.h>

#include "common/util/util.h"

DEFINE_CLEANUP(Elf *, elf_end)

/* @bytes must outlive the result. Refuses what is not ELF, or is cut short. */
int elf_file_open(char *bytes, size_t size, const char *path, Elf **ret);

Elf_Scn *elf_file_section(Elf *elf, const char *name, GElf_Shdr *header);

/* A walk over a table of symbols. Start one as { elf, SHT_SYMTAB } or { elf, SHT_DYNSYM }. */
struct symbols {
	Elf *elf;
	unsigned int table_type;
	Elf_Scn *section;
	int index;
	GElf_Sym symbol;
	const char *name;
};

bool symbols_next(struct symbols *symbols);

/* A walk over the relocations that name a symbol. Start one as { elf }. */
struct imports {
	Elf *elf;
	Elf_Scn *section;
	int index;
	GElf_Rela relocation;
	GElf_Sym symbol;
	const char *name;
};

bool imports_next(struct imports *imports);

/* The name of the first library that it is linked with and whose name has this @start, or NULL. */
const char *elf_file_needed(Elf *elf, const char *start);

/* The function that holds @address, or NULL. @start and @size may be NULL. */
const char *elf_file_function_at(Elf *elf, uint64_t address, uint64_t *start, uint64_t *size);

#endif
