// SPDX-License-Identifier: MIT
/*
 * The static analyser for a function inside a program. The rest of the program may do as it likes,
 * so this follows direct calls from the entry. Calls through pointers are left to the held core.
 */
#include <dlfcn.h>
#include <link.h>

#include "api.h"
#include "common/hypfile/allowed.h"
#include "common/hypfile/architecture.h"
#include "common/hypfile/code.h"
#include "common/hypfile/demangle.h"
#include "common/hypfile/source_line.h"

#define MOST_FUNCTIONS 1024

/* Where code comes from. A linker's stub has no name and no line, so it takes its caller's. */
struct origin {
	const char *name; /* of a function */
	uint64_t address; /* of an instruction in that */
};

struct walk {
	struct object object; /* the program or library that the entry is in */
	Elf *elf;
	struct code code;
	bool online;
	struct ranges *needs;
	size_t count; /* of the functions found so far, which are scanned in that order */
	struct {
		uint64_t address; /* as in the file */
		struct origin caller;
	} functions[MOST_FUNCTIONS];
};

/* How many bytes there are from @address to the end of such a segment, or 0 if it is in none. */
static uint64_t left_in_segment(const struct walk *walk, uint64_t address, unsigned int type,
				unsigned int flags)
{
	const Elf64_Phdr *segments = walk->object.segments;

	for (const Elf64_Phdr *at = segments; at < segments + walk->object.segment_count; at++)
		if (at->p_type == type && (at->p_flags & flags) == flags &&
		    address - at->p_vaddr < at->p_memsz)
			return at->p_memsz - (address - at->p_vaddr);
	return 0;
}

static bool is_made_read_only(const struct walk *walk, uint64_t address)
{
	return left_in_segment(walk, address, PT_GNU_RELRO, 0) != 0;
}

static void enqueue(struct walk *walk, uint64_t address, struct origin caller)
{
	for (size_t i = 0; i < walk->count; i++)
		if (walk->functions[i].address == address)
			return;
	if (walk->count < MOST_FUNCTIONS) {
		walk->functions[walk->count].address = address;
		walk->functions[walk->count++].caller = caller;
	}
}

static bool is_hyplet_service(const char *name)
{
	static const char *const names[] = { "hyp_gettime",	   "hyp_emit", "hyp_next",
					     "hyp_last_set_ns",	   "hyp_wake", "hyp_print",
					     "hyp_print_integers", "hyp_lock", "hyp_unlock",
					     "hyp_period_ns",	   "hyp_fail", "__assert_fail" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(name, names[i]))
			return true;
	return false;
}

static const char *judge_call(const char *name, bool online)
{
	if (online && (!strcmp(name, "hyp_print") || is_string_function(name)))
		return "which uses floating-point registers, and an online core can't lend them; use hyp_print_integers() and plain loops";
	if (online && !strcmp(name, "hyp_period_ns"))
		return "which needs floating point; use integers, or a held core";
	if (is_hyplet_service(name) || is_string_function(name))
		return NULL;
	if (!strncmp(name, "hyp", 3))
		return "which is for Linux's threads; call it from one";
	return judge_import(name, online);
}

/* NULL unless the library itself defines @name, and not just one that it depends on */
static void *find_in_library(const struct link_map *library, const char *name)
{
	void *handle = dlopen(library->l_name, RTLD_LAZY | RTLD_NOLOAD), *function;
	struct object holder;

	if (!handle)
		return NULL;
	function = dlsym(handle, name);
	dlclose(handle);
	if (!function || object_find(function, &holder) || holder.base != library->l_addr)
		return NULL;
	return function;
}

/*
 * A program at a fixed address may offer its own stub as an import's address, and on RISC-V it
 * always does. A slot that led back to that stub would be an endless loop.
 */
static void *find_definition(const struct imports *import)
{
	bool offers_stub = import->symbol.st_shndx == SHN_UNDEF && import->symbol.st_value;

	if (!offers_stub)
		return dlsym(RTLD_DEFAULT, import->name);
	/* The program comes first in the dynamic linker's list. */
	for (const struct link_map *at = _r_debug.r_map->l_next; at; at = at->l_next) {
		void *function = find_in_library(at, import->name);

		if (function)
			return function;
	}
	return NULL;
}

/* A hyplet can't run the dynamic linker, so a slot that would be bound lazily is bound now. */
static int bind_slot(struct walk *walk, void **slot, const struct imports *import)
{
	void *function = find_definition(import);

	if (function)
		*slot = function;
	return ranges_add(walk->needs, (void *)slot, sizeof(*slot));
}

static int use_import(struct walk *walk, const struct imports *import, struct origin caller)
{
	void **slot = (void **)(walk->object.base + import->relocation.r_offset);
	bool is_local = import->symbol.st_shndx != SHN_UNDEF;
	const char *complaint = is_local ? NULL : judge_call(import->name, walk->online);

	if (GELF_ST_TYPE(import->symbol.st_info) == STT_OBJECT ||
	    !strcmp(import->name, "__stack_chk_fail"))
		return 0;
	if (complaint)
		return fail(-ENOEXEC, "%s uses %s%s, %s", function_title(caller.name).s,
			    demangled(import->name).s, in_source_line(walk->elf, caller.address).s,
			    complaint);
	/* A slot that the linker has made read-only is bound already. */
	if (!is_made_read_only(walk, import->relocation.r_offset)) {
		int err = bind_slot(walk, slot, import);

		if (err)
			return err;
	}
	if (is_local) {
		enqueue(walk, import->symbol.st_value, caller);
		return 0;
	}
	/* Every hyplet is given this library's own code when it is sealed. */
	if (is_hyplet_service(import->name))
		return 0;
	return ranges_add_library(walk->needs, *slot);
}

static int use_slot(struct walk *walk, uint64_t slot, struct origin caller)
{
	for (struct imports at = { walk->elf }; imports_next(&at);)
		if (at.relocation.r_offset == slot)
			return use_import(walk, &at, caller);
	return 0;
}

/*
 * A program maps the variables that its hyplet uses, but can't name the constants that lie among
 * them. So code that could reach one of their small sections from @near is given the whole of it.
 */
static int use_constants(struct walk *walk, uint64_t near)
{
	const struct instruction_set *set = walk->code.set;

	for (size_t i = 0; i < ARRAY_SIZE(set->constant_sections); i++) {
		const char *name = set->constant_sections[i];
		GElf_Shdr section;
		int err;

		if (!name || !elf_file_section(walk->elf, name, &section) || !section.sh_size ||
		    is_made_read_only(walk, section.sh_addr))
			continue;
		if (near + set->reach <= section.sh_addr ||
		    near >= section.sh_addr + section.sh_size + set->reach)
			continue;
		err = ranges_add(walk->needs, (void *)(walk->object.base + section.sh_addr),
				 section.sh_size);
		if (err)
			return err;
	}
	return 0;
}

/* A function that is being scanned */
struct function {
	const char *name; /* NULL if no symbol gives it */
	struct origin caller;
	uint64_t start;
	uint64_t size; /* 0 if no symbol gives it */
	uint64_t furthest_branch; /* the highest address that a branch so far may go to */
};

/* Checks one instruction, and notes the imports and the other functions that it leads to. */
static int follow(struct walk *walk, const struct function *function, uint64_t address,
		  const struct instruction *instruction)
{
	const char *complaint = judge_instruction(walk->code.set, instruction, walk->online);
	struct origin here = { function->name, address };

	if (!function->name)
		here = function->caller;
	if (complaint)
		return fail(-ENOEXEC, "%s at 0x%jx (%0*x)%s %s", function_title(here.name).s,
			    (uintmax_t)address, 2 * (int)instruction->length, instruction->encoding,
			    in_source_line(walk->elf, address).s, complaint);
	if (instruction->near) {
		int err = use_constants(walk, instruction->near);

		if (err)
			return err;
	}
	if (instruction->slot)
		return use_slot(walk, instruction->slot, here);
	if ((instruction->flow == FLOW_CALL || instruction->flow == FLOW_JUMP) &&
	    instruction->target - function->start >= function->size)
		enqueue(walk, instruction->target, here);
	return 0;
}

static bool goes_on(const struct instruction *instruction)
{
	return instruction->flow != FLOW_JUMP && instruction->flow != FLOW_EXIT;
}

/* A function of unknown size ends at the first way out that no earlier branch leaps over. */
static bool ends_with(struct function *function, uint64_t address,
		      const struct instruction *instruction)
{
	if (function->size)
		return false;
	if (instruction->flow == FLOW_BRANCH &&
	    (int64_t)(instruction->target - function->furthest_branch) > 0)
		function->furthest_branch = instruction->target;
	return !goes_on(instruction) && address >= function->furthest_branch;
}

static struct code_reader read_function(const struct walk *walk, const struct function *function)
{
	uint64_t size = left_in_segment(walk, function->start, PT_LOAD, PF_X);

	if (function->size && function->size < size)
		size = function->size;
	return code_read(&walk->code, function->start,
			 (const void *)(walk->object.base + function->start), size);
}

static int scan_function(struct walk *walk, uint64_t entry, struct origin caller)
{
	struct function function = { .caller = caller, .start = entry };
	bool is_run_into = true;

	function.name = elf_file_function_at(walk->elf, entry, &function.start, &function.size);
	for (struct code_reader at = read_function(walk, &function); code_next(&at);) {
		int err;

		/* A constant that the code runs into is an instruction, written as a number. */
		if (at.is_data && !is_run_into)
			continue;
		err = follow(walk, &function, at.address, &at.instruction);
		if (err)
			return err;
		if (ends_with(&function, at.address, &at.instruction))
			break;
		is_run_into = goes_on(&at.instruction);
	}
	return 0;
}

static bool uses_atomic_helpers(const struct walk *walk)
{
	const char *prefix = walk->code.set->helper_prefix;

	for (size_t i = 0; prefix && i < walk->count; i++) {
		const char *name =
			elf_file_function_at(walk->elf, walk->functions[i].address, NULL, NULL);

		if (name && !strncmp(name, prefix, strlen(prefix)))
			return true;
	}
	return false;
}

/* libgcc's atomic helpers choose their instructions by one byte of the program's variables. */
static int use_atomics_flag(struct walk *walk)
{
	if (!uses_atomic_helpers(walk))
		return 0;
	for (struct symbols at = { walk->elf, SHT_SYMTAB }; symbols_next(&at);) {
		const void *address = (const void *)(walk->object.base + at.symbol.st_value);

		if (!strcmp(at.name, walk->code.set->helper_flag))
			return ranges_add(walk->needs, address, 1);
	}
	return 0;
}

/* The signature lies beside the real file, and the program's own path is a link in /proc. */
static int check_signature(const struct object *object, const char *bytes, size_t size)
{
	auto_free char *path = realpath(object->path, NULL);

	return signature_check(path ? path : object->path, bytes, size);
}

static int walk_from(struct walk *walk, hyp_function function)
{
	uint64_t entry = (uintptr_t)function - walk->object.base;
	int err = code_survey(&walk->code, walk->elf);

	if (err)
		return err;
	if (!walk->code.set)
		return fail(
			-EOPNOTSUPP,
			"this program is built for %s, and only an arm64 or riscv64 machine can run a program's hyplet; try it in tools/lab",
			architecture_name(elf64_getehdr(walk->elf)->e_machine));
	walk->online &= has_online_rules(walk->code.set);
	if (!left_in_segment(walk, entry, PT_LOAD, PF_X))
		return fail(-ENOEXEC,
			    "the hyplet's entry is outside the program's text; name a function");

	/* Scanning a function adds those that it calls to the end of the list. */
	enqueue(walk, entry, (struct origin){ "hyplet", entry });
	for (size_t i = 0; i < walk->count; i++) {
		err = scan_function(walk, walk->functions[i].address, walk->functions[i].caller);
		if (err)
			return err;
	}
	err = use_atomics_flag(walk);
	if (err)
		return err;
	err = ranges_add_library(walk->needs, NULL);
	if (err)
		return err;
	return ranges_add_object(walk->needs, (void *)function, OBJECT_FIXED);
}

int walk_function(hyp_function function, bool online, struct ranges *needs)
{
	auto_free struct walk *walk = calloc(1, sizeof(*walk));
	auto_free char *bytes = NULL;
	Elf *elf cleanup(elf_end_p) = NULL;
	size_t size;
	int err;

	if (!walk)
		return fail_memory();
	err = object_find((void *)function, &walk->object);
	if (err)
		return err;
	err = read_file(walk->object.path, HYPLET_MAX_MEMORY, &bytes, &size);
	if (err)
		return err;
	err = check_signature(&walk->object, bytes, size);
	if (err)
		return err;
	err = elf_file_open(bytes, size, walk->object.path, &elf);
	if (err)
		return err;

	walk->elf = elf;
	walk->online = online;
	walk->needs = needs;
	err = walk_from(walk, function);
	code_clear(&walk->code);
	return err;
}
