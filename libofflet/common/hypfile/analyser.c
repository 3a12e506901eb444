// SPDX-License-Identifier: MIT
/* The static analyser for a hyplet's file: all of its code, and all that it imports. */
#include "hypfile.h"
#include "allowed.h"

#define PLT_STUB_INSTRUCTIONS 3

struct text_section {
	uint64_t address;
	uint64_t size;
	const char *bytes;
	size_t index;
};

static bool next_text(const struct hypfile *file, Elf_Scn **section, struct text_section *text)
{
	GElf_Shdr header;

	while (file->machine == EM_AARCH64 && (*section = elf_nextscn(file->elf, *section))) {
		if (!gelf_getshdr(*section, &header) || header.sh_type != SHT_PROGBITS ||
		    !(header.sh_flags & SHF_EXECINSTR))
			continue;
		*text = (struct text_section){ header.sh_addr, header.sh_size & ~3ULL,
					       file->bytes + header.sh_offset,
					       elf_ndxscn(*section) };
		return true;
	}
	return false;
}

static uint32_t instruction_at(const struct text_section *text, uint64_t offset)
{
	uint32_t instruction;

	memcpy(&instruction, text->bytes + offset, sizeof(instruction));
	return instruction;
}

/* Assemblers mark constants among the code with $d, up to the next $x. */
static bool is_data(Elf *elf, const struct text_section *text, uint64_t address)
{
	uint64_t nearest = 0;
	bool data = false;

	for (struct symbols at = { elf, SHT_SYMTAB }; symbols_next(&at);) {
		if (at.name[0] != '$' || at.symbol.st_shndx != text->index ||
		    at.symbol.st_value > address || at.symbol.st_value < nearest)
			continue;
		nearest = at.symbol.st_value;
		data = at.name[1] == 'd';
	}
	return data;
}

static void check_code(const struct hypfile *file, struct hypfile_request *request,
		       const struct text_section *text)
{
	for (uint64_t offset = 0; offset < text->size && request->complaints_wanted; offset += 4) {
		uint32_t instruction = instruction_at(text, offset);
		const char *complaint = judge_instruction(
				   instruction, HYPLET_IS_ONLINE(request->config->trigger)),
			   *function;
		uint64_t address = text->address + offset, start = address, size = 4;

		if (!complaint || is_data(file->elf, text, address))
			continue;
		function = elf_file_function_at(file->elf, address, &start, &size);
		hypfile_complain_of_file(request, "%s%s at 0x%jx (%08x) %s", function ?: "the code",
					 function ? "()" : "", (uintmax_t)address, instruction,
					 complaint);
		/* One complaint for each function is enough. */
		if (size - (address - start) < text->size)
			offset += (size - (address - start) - 1) & ~3ULL;
	}
}

/* The first instruction that loads @slot, or that branches to just before @stub. */
static uint64_t find_use(const struct hypfile *file, uint64_t slot, uint64_t stub)
{
	struct slot_tracker tracker = {};
	struct text_section text;

	for (Elf_Scn *section = NULL; next_text(file, &section, &text);) {
		for (uint64_t offset = 0; offset < text.size; offset += 4) {
			uint32_t instruction = instruction_at(&text, offset);
			uint64_t address = text.address + offset, target;

			if (stub ? branch_target(address, instruction, &target) &&
					    stub - target < PLT_STUB_INSTRUCTIONS * 4UL :
				   slot_tracker_step(&tracker, address, instruction) == slot)
				return address;
		}
	}
	return 0;
}

static const char *importer(const struct hypfile *file, uint64_t slot)
{
	uint64_t load = find_use(file, slot, 0);

	if (!load)
		return NULL;
	return elf_file_function_at(file->elf, load, NULL, NULL) ?:
		       elf_file_function_at(file->elf, find_use(file, 0, load), NULL, NULL);
}

static void check_imports(const struct hypfile *file, struct hypfile_request *request)
{
	for (struct imports at = { file->elf }; request->complaints_wanted && imports_next(&at);) {
		const char *complaint = judge_import(at.name,
						     HYPLET_IS_ONLINE(request->config->trigger)),
			   *function;

		/* The compiler's start-up code has weak references, which only the process runs. */
		if (!complaint || at.symbol.st_shndx != SHN_UNDEF ||
		    GELF_ST_BIND(at.symbol.st_info) == STB_WEAK)
			continue;
		function = importer(file, at.relocation.r_offset);
		hypfile_complain_of_file(request, "%s%s uses %s, %s", function ?: "the hyplet",
					 function ? "()" : "", at.name, complaint);
	}
}

static void check_segments(const struct hypfile *file, struct hypfile_request *request)
{
	GElf_Phdr segment;
	uint64_t total = 0;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type == PT_TLS)
			hypfile_complain_of_file(
				request,
				"the hyplet has thread-local storage; use plain static variables");
		if (segment.p_type != PT_LOAD)
			continue;
		if ((segment.p_flags & (PF_W | PF_X)) == (PF_W | PF_X))
			hypfile_complain_of_file(
				request,
				"the hyplet has memory that is both writable and executable; link it without -N or such sections");
		total += segment.p_memsz;
	}
	if (total > request->config->memory_limit)
		hypfile_complain_of_file(
			request,
			"the hyplet needs %ju KiB, over its memory limit of %llu MiB; shrink it, or raise 'memory'",
			(uintmax_t)total >> 10, request->config->memory_limit >> 20);
}

void hypfile_analyse(const struct hypfile *file, struct hypfile_request *request)
{
	struct text_section text;

	check_segments(file, request);
	check_imports(file, request);
	for (Elf_Scn *section = NULL; next_text(file, &section, &text);)
		check_code(file, request, &text);
}
