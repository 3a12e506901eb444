// SPDX-License-Identifier: MIT
/* From a fault's program counter to its source. */
#include <elfutils/libdwfl.h>

#include "common/hypfile/demangle.h"
#include "loaded.h"

DEFINE_CLEANUP(Dwfl *, dwfl_end)

/* Use only what is in the file itself, so that a failing task waits for no debuginfod server. */
static int no_separate_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			    const char *file, const char *link, GElf_Word crc, char **found)
{
	return -1;
}

void place_find_in_file(const char *path, uint64_t base, uint64_t address,
			struct hyplet_place *place)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = no_separate_file };
	Dwfl *session cleanup(dwfl_end_p) = dwfl_begin(&callbacks);
	Dwfl_Module *module;
	Dwfl_Line *line;
	const char *symbol, *file = NULL;
	int number = 0;

	if (!session)
		return;
	module = dwfl_report_elf(session, "hyplet", path, -1, base, true);
	if (!module || dwfl_report_end(session, NULL, NULL))
		return;
	symbol = dwfl_module_addrname(module, address);
	if (symbol)
		COPY_TEXT(place->symbol, demangled(symbol).s);
	line = dwfl_module_getsrc(module, address);
	if (line)
		file = dwfl_lineinfo(line, NULL, &number, NULL, NULL, NULL);
	if (file)
		COPY_TEXT(place->file, file);
	place->line = number;
}

void place_find(uint64_t address, struct hyplet_place *place)
{
	struct object object;

	memset(place, 0, sizeof(*place));
	if (!object_find((void *)address, &object))
		place_find_in_file(object.path, object.base, address, place);
}

/* How many bytes can be read from @address on, if it is in a loaded file; or else 0. */
static size_t readable_from(uint64_t address)
{
	struct object object;

	if (object_find((void *)address, &object))
		return 0;
	for (size_t i = 0; i < object.segment_count; i++) {
		const Elf64_Phdr *segment = (const Elf64_Phdr *)object.segments + i;
		uint64_t offset = address - object.base - segment->p_vaddr;

		if (segment->p_type == PT_LOAD && segment->p_flags & PF_R &&
		    offset < segment->p_memsz)
			return segment->p_memsz - offset;
	}
	return 0;
}

/* A stray store of the hyplet's may have changed @address, so it is not trusted. */
static void copy_string_at(char *to, size_t size, uint64_t address)
{
	size_t readable = readable_from(address);
	auto_free char *string = readable ? strndup((const char *)address, readable) : NULL;

	if (string)
		copy_text(to, size, string);
}

void place_of_fault(const struct hyplet_fault *fault, const struct hyplet_shared *shared,
		    struct hyplet_place *place)
{
	const struct hyplet_assertion *assertion = &shared->assertion;

	if (fault->reason != HYPLET_ASSERTION) {
		place_find(fault->pc, place);
		return;
	}
	*place = (struct hyplet_place){ .line = (uint32_t)assertion->line };
	copy_string_at(place->symbol, sizeof(place->symbol), assertion->function);
	copy_string_at(place->file, sizeof(place->file), assertion->file);
	copy_string_at(place->assertion, sizeof(place->assertion), assertion->condition);
}
