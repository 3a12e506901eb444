// SPDX-License-Identifier: MIT
/* The static analyser for a hyplet's file: all of its code, and all that it imports. */
#include "hypfile.h"

#include "allowed.h"
#include "demangle.h"
#include "isa/arm64.h"

struct text_section {
	uint64_t address;
	uint64_t size;
	const char *bytes;
	size_t index;
};

/* Steps *@section, at first NULL, to the next one that holds code. Only arm64's can be decoded. */
static bool next_text(const struct hypfile *file, Elf_Scn **section, struct text_section *text)
{
	GElf_Shdr header;

	if (file->machine != EM_AARCH64)
		return false;
	while ((*section = elf_nextscn(file->elf, *section))) {
		if (!gelf_getshdr(*section, &header) || header.sh_type != SHT_PROGBITS ||
		    !(header.sh_flags & SHF_EXECINSTR))
			continue;
		*text = (struct text_section){
			.address = header.sh_addr,
			.size = header.sh_size - header.sh_size % ARM64_INSTRUCTION_SIZE,
			.bytes = file->bytes + header.sh_offset,
			.index = elf_ndxscn(*section),
		};
		return true;
	}
	return false;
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

/* Returns how many bytes of its function, from @address on, the complaint covers. */
static uint64_t complain_of_code(const struct hypfile *file, struct hypfile_request *request,
				 uint64_t address, uint32_t encoding, const char *complaint)
{
	uint64_t start = address, size = ARM64_INSTRUCTION_SIZE;
	const char *function = elf_file_function_at(file->elf, address, &start, &size);

	if (function)
		hypfile_complain_of_file(request, "%s at 0x%jx (%08x) %s",
					 function_title(function).s, (uintmax_t)address, encoding,
					 complaint);
	else
		hypfile_complain_of_file(request, "the code at 0x%jx (%08x) %s", (uintmax_t)address,
					 encoding, complaint);
	return size - (address - start);
}

static void check_code(const struct hypfile *file, struct hypfile_request *request,
		       const struct text_section *text)
{
	bool online = HYPLET_IS_ONLINE(request->config->trigger);
	struct arm64_decoder decoder = {};
	uint64_t covered_until = 0;

	for (uint64_t offset = 0; offset < text->size && request->complaints_wanted;
	     offset += ARM64_INSTRUCTION_SIZE) {
		uint64_t address = text->address + offset, covered;
		struct instruction instruction =
			arm64_decode(&decoder, address, text->bytes + offset);
		const char *complaint = judge_instruction(&instruction, online);

		/* One complaint for each function is enough. */
		if (!complaint || offset < covered_until || is_data(file->elf, text, address))
			continue;
		covered = complain_of_code(file, request, address, instruction.encoding, complaint);
		/* A damaged symbol may give its function any size. */
		if (covered < text->size)
			covered_until = offset + covered;
	}
}

static bool loads_slot(const struct instruction *instruction, uint64_t slot)
{
	return instruction->slot == slot;
}

static bool calls_stub_around(const struct instruction *instruction, uint64_t load)
{
	return (instruction->flow == FLOW_CALL || instruction->flow == FLOW_JUMP) &&
	       load - instruction->target < ARM64_PLT_LOAD_WITHIN;
}

/* The address of the file's first instruction that passes @test, or 0. */
static uint64_t find_instruction(const struct hypfile *file,
				 bool (*test)(const struct instruction *, uint64_t),
				 uint64_t sought)
{
	struct arm64_decoder decoder = {};
	struct text_section text;

	for (Elf_Scn *section = NULL; next_text(file, &section, &text);) {
		for (uint64_t offset = 0; offset < text.size; offset += ARM64_INSTRUCTION_SIZE) {
			uint64_t address = text.address + offset;
			struct instruction instruction =
				arm64_decode(&decoder, address, text.bytes + offset);

			if (test(&instruction, sought))
				return address;
		}
	}
	return 0;
}

/* The name of a function that uses the import whose address is kept in @slot, or NULL. */
static const char *find_importer(const struct hypfile *file, uint64_t slot)
{
	uint64_t load = find_instruction(file, loads_slot, slot), call;
	const char *function;

	if (!load)
		return NULL;
	function = elf_file_function_at(file->elf, load, NULL, NULL);
	if (function)
		return function;
	/* A load that is in no function is in one of the linker's stubs, so find who calls that. */
	call = find_instruction(file, calls_stub_around, load);
	return elf_file_function_at(file->elf, call, NULL, NULL);
}

/* The complaints about C++ that have been made. One flag may cure dozens of imports. */
struct said {
	size_t count;
	const char *complaints[16];
};

static bool is_repeat(struct said *said, const char *import)
{
	const char *complaint = judge_cplusplus_import(import);

	for (size_t i = 0; i < said->count; i++)
		if (said->complaints[i] == complaint)
			return true;
	if (complaint && said->count < ARRAY_SIZE(said->complaints))
		said->complaints[said->count++] = complaint;
	return false;
}

static void check_imports(const struct hypfile *file, struct hypfile_request *request)
{
	bool online = HYPLET_IS_ONLINE(request->config->trigger);
	struct said said = {};

	for (struct imports at = { file->elf }; request->complaints_wanted && imports_next(&at);) {
		const char *complaint = judge_import(at.name, online);
		const char *function;

		/* The compiler's start-up code has weak references, which only the process runs. */
		if (!complaint || at.symbol.st_shndx != SHN_UNDEF ||
		    GELF_ST_BIND(at.symbol.st_info) == STB_WEAK)
			continue;
		if (hypfile_sanitizer_provides(file, at.name) || is_repeat(&said, at.name))
			continue;
		function = find_importer(file, at.relocation.r_offset);
		if (function)
			hypfile_complain_of_file(request, "%s uses %s, %s",
						 function_title(function).s, demangled(at.name).s,
						 complaint);
		else
			hypfile_complain_of_file(request, "the hyplet uses %s, %s",
						 demangled(at.name).s, complaint);
	}
}

bool hypfile_uses_libm(const struct hypfile *file)
{
	for (struct imports at = { file->elf }; imports_next(&at);)
		if (at.symbol.st_shndx == SHN_UNDEF && is_libm_function(at.name))
			return true;
	return false;
}

void hypfile_check_memory(uint64_t total, struct hypfile_request *request)
{
	if (total > request->config->memory_limit)
		hypfile_complain_of_file(
			request,
			"the hyplet needs %ju KiB, over its memory limit of %llu MiB; shrink it, or raise 'memory'",
			(uintmax_t)total >> 10, request->config->memory_limit >> 20);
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
	hypfile_check_memory(total, request);
}

void hypfile_analyse(const struct hypfile *file, struct hypfile_request *request)
{
	struct text_section text;

	check_segments(file, request);
	/* The code that writes the counts is linked in, and can't be told from the hyplet's own. */
	if (file->instruments & HYPFILE_COVERAGE)
		return;
	check_imports(file, request);
	for (Elf_Scn *section = NULL; next_text(file, &section, &text);)
		check_code(file, request, &text);
}
