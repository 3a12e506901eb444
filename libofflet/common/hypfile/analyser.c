// SPDX-License-Identifier: MIT
/* The static analyser for a hyplet's file: all of its code, and all that it imports. */
#include "hypfile.h"

#include "allowed.h"
#include "architecture.h"
#include "code.h"
#include "demangle.h"
#include "source_line.h"

struct analysis {
	const struct hypfile *file;
	struct hypfile_request *request;
	struct code code;
	bool online; /* so it may not have floating point */
};

/* Steps *@section, at first NULL, to the next one that holds code, and starts @reader on it. */
static bool next_text(const struct analysis *analysis, Elf_Scn **section,
		      struct code_reader *reader)
{
	const struct hypfile *file = analysis->file;
	GElf_Shdr header;

	if (!analysis->code.set)
		return false;
	while ((*section = elf_nextscn(file->elf, *section))) {
		if (!gelf_getshdr(*section, &header) || header.sh_type != SHT_PROGBITS ||
		    !(header.sh_flags & SHF_EXECINSTR))
			continue;
		*reader = code_read(&analysis->code, header.sh_addr, file->bytes + header.sh_offset,
				    header.sh_size);
		return true;
	}
	return false;
}

/* Returns how many bytes of its function, from the instruction on, the complaint covers. */
static uint64_t complain_of_code(const struct analysis *analysis, const struct code_reader *at,
				 const char *complaint)
{
	Elf *elf = analysis->file->elf;
	uint64_t start = at->address, size = at->instruction.length;
	const char *function = elf_file_function_at(elf, at->address, &start, &size);
	struct text title = { "the code" };

	if (function)
		title = function_title(function);
	hypfile_complain_of_file(analysis->request, "%s at 0x%jx (%0*x)%s %s", title.s,
				 (uintmax_t)at->address, 2 * (int)at->instruction.length,
				 at->instruction.encoding, in_source_line(elf, at->address).s,
				 complaint);
	return size - (at->address - start);
}

static void check_code(const struct analysis *analysis, struct code_reader *reader)
{
	uint64_t complained_at = 0, covered = 0;

	while (analysis->request->complaints_wanted && code_next(reader)) {
		const char *complaint = judge_instruction(analysis->code.set, &reader->instruction,
							  analysis->online);

		/* One complaint for each function is enough. */
		if (!complaint || reader->is_data || reader->address - complained_at < covered)
			continue;
		complained_at = reader->address;
		covered = complain_of_code(analysis, reader, complaint);
	}
}

static bool loads_slot(const struct code_reader *at, uint64_t slot)
{
	return at->instruction.slot == slot;
}

static bool calls_stub_around(const struct code_reader *at, uint64_t load)
{
	return (at->instruction.flow == FLOW_CALL || at->instruction.flow == FLOW_JUMP) &&
	       load - at->instruction.target < at->code->set->stub_loads_within;
}

/* The address of the file's first instruction that passes @test, or 0. */
static uint64_t find_instruction(const struct analysis *analysis,
				 bool (*test)(const struct code_reader *, uint64_t),
				 uint64_t sought)
{
	struct code_reader reader;

	for (Elf_Scn *section = NULL; next_text(analysis, &section, &reader);)
		while (code_next(&reader))
			if (test(&reader, sought))
				return reader.address;
	return 0;
}

/* The address of an instruction that uses the import whose address is kept in @slot, or 0. */
static uint64_t find_use(const struct analysis *analysis, uint64_t slot)
{
	uint64_t load = find_instruction(analysis, loads_slot, slot);

	if (!load || elf_file_function_at(analysis->file->elf, load, NULL, NULL))
		return load;
	/* A load that is in no function is in one of the linker's stubs, so find who calls that. */
	return find_instruction(analysis, calls_stub_around, load);
}

static void complain_of_import(const struct analysis *analysis, const struct imports *import,
			       const char *complaint)
{
	Elf *elf = analysis->file->elf;
	uint64_t use = find_use(analysis, import->relocation.r_offset);
	const char *function = use ? elf_file_function_at(elf, use, NULL, NULL) : NULL;

	if (function)
		hypfile_complain_of_file(analysis->request, "%s uses %s%s, %s",
					 function_title(function).s, demangled(import->name).s,
					 in_source_line(elf, use).s, complaint);
	else
		hypfile_complain_of_file(analysis->request, "the hyplet uses %s, %s",
					 demangled(import->name).s, complaint);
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

static void check_imports(const struct analysis *analysis)
{
	const struct hypfile_request *request = analysis->request;
	const struct hypfile *file = analysis->file;
	struct said said = {};

	for (struct imports at = { file->elf }; request->complaints_wanted && imports_next(&at);) {
		const char *complaint = judge_import(at.name, analysis->online);

		/* The compiler's start-up code has weak references, which only the process runs. */
		if (!complaint || at.symbol.st_shndx != SHN_UNDEF ||
		    GELF_ST_BIND(at.symbol.st_info) == STB_WEAK)
			continue;
		if (hypfile_sanitizer_provides(file, at.name) || is_repeat(&said, at.name))
			continue;
		complain_of_import(analysis, &at, complaint);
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

/* At a start the module refuses this itself. `check` has no module to ask. */
static void check_trigger(const struct analysis *analysis)
{
	const struct instruction_set *set = analysis->code.set;
	struct hypfile_request *request = analysis->request;
	__u32 trigger = request->config->trigger;

	if (!request->only_to_check || !set || set->takes_interrupts)
		return;
	if (HYPLET_IS_ONLINE(trigger) || trigger == HYPLET_ON_ROUTED_IRQ)
		hypfile_complain_of_file(
			request,
			"%s is for %s, where a hyplet can't run on an interrupt; give the task a 'rate' in place of its 'interrupt'",
			analysis->file->path, architecture_name(analysis->file->machine));
}

static void analyse_code(struct analysis *analysis)
{
	struct code_reader reader;

	if (code_survey(&analysis->code, analysis->file->elf)) {
		hypfile_complain(analysis->request, HYPFILE_ABOUT_FILE);
		return;
	}
	analysis->online = HYPLET_IS_ONLINE(analysis->request->config->trigger) &&
			   has_online_rules(analysis->code.set);
	check_trigger(analysis);
	check_imports(analysis);
	for (Elf_Scn *section = NULL; next_text(analysis, &section, &reader);)
		check_code(analysis, &reader);
}

void hypfile_analyse(const struct hypfile *file, struct hypfile_request *request)
{
	struct analysis analysis = { .file = file, .request = request };

	check_segments(file, request);
	/* The code that writes the counts is linked in, and can't be told from the hyplet's own. */
	if (file->instruments & HYPFILE_COVERAGE)
		return;
	analyse_code(&analysis);
	code_clear(&analysis.code);
}
