// SPDX-License-Identifier: MIT
#include "source_line.h"

#include <elfutils/libdw.h>

#include "elf_file.h"

DEFINE_CLEANUP(Dwarf *, dwarf_end)

/* dwarf_addrdie() would need an index of addresses, which clang doesn't write. */
static Dwarf_Line *find_line(Dwarf *dwarf, uint64_t address)
{
	Dwarf_Die unit;

	for (Dwarf_CU *at = NULL; !dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL);)
		if (dwarf_haspc(&unit, address) == 1)
			return dwarf_getsrc_die(&unit, address);
	return NULL;
}

static struct text describe_line(Elf *elf, uint64_t address)
{
	Dwarf *dwarf cleanup(dwarf_end_p) = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	Dwarf_Line *line = dwarf ? find_line(dwarf, address) : NULL;
	const char *path = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
	struct text words = {};
	int number;

	if (path && !dwarf_lineno(line, &number) && number > 0)
		snprintf(words.s, sizeof(words.s), " in %.64s:%d", basename(path), number);
	return words;
}

struct text in_source_line(Elf *elf, uint64_t address)
{
	size_t size = 0;
	const char *bytes = elf_rawfile(elf, &size);
	auto_free char *copy = bytes ? malloc(size) : NULL;
	Elf *elf_of_copy cleanup(elf_end_p) = NULL;

	if (!copy)
		return (struct text){};
	/* libdw rewrites the headers of compressed sections, and the file's have been checked. */
	memcpy(copy, bytes, size);
	elf_of_copy = elf_memory(copy, size);
	if (!elf_of_copy)
		return (struct text){};
	return describe_line(elf_of_copy, address);
}
