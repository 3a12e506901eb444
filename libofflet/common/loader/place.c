// SPDX-License-Identifier: MIT
/* From a fault's program counter to its source. */
#include <elfutils/libdwfl.h>

#include "loaded.h"

DEFINE_CLEANUP(Dwfl *, dwfl_end)

/* Use only what is in the file itself, so that a failing task waits for no debuginfod server. */
static int no_separate_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			    const char *file, const char *link, GElf_Word crc, char **found)
{
	return -1;
}

void place_find(uint64_t address, struct hyplet_place *place)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = no_separate_file };
	Dwfl *session cleanup(dwfl_end_p) = dwfl_begin(&callbacks);
	struct object object;
	Dwfl_Module *module;
	Dwfl_Line *line;
	const char *symbol, *file = NULL;
	int number = 0;

	memset(place, 0, sizeof(*place));
	if (!session || object_find((void *)address, &object))
		return;
	module = dwfl_report_elf(session, "hyplet", object.path, -1, object.base, true);
	if (!module || dwfl_report_end(session, NULL, NULL))
		return;
	symbol = dwfl_module_addrname(module, address);
	if (symbol)
		COPY_TEXT(place->symbol, symbol);
	line = dwfl_module_getsrc(module, address);
	if (line)
		file = dwfl_lineinfo(line, NULL, &number, NULL, NULL, NULL);
	if (file)
		COPY_TEXT(place->file, file);
	place->line = number;
}
