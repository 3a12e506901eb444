// SPDX-License-Identifier: MIT
/*
 * The static analyser for a function inside a program. The rest of the program may do as it likes,
 * so this follows direct calls from the entry. Calls through pointers are left to the held core.
 */
#include <dlfcn.h>

#include "api.h"
#include "common/hypfile/allowed.h"
#include "common/hypfile/demangle.h"
#include "common/hypfile/isa/arm64.h"

#define MOST_FUNCTIONS 1024

struct walk {
	struct object object; /* the program or library that the entry is in */
	Elf *elf;
	bool online;
	struct ranges *needs;
	size_t count; /* of the functions found so far, which are scanned in that order */
	struct {
		uint64_t address; /* as in the file */
		const char *name; /* its own, or that of the nearest caller that has one */
	} functions[MOST_FUNCTIONS];
};

static bool in_segment(const struct walk *walk, uint64_t address, unsigned int type,
		       unsigned int flags)
{
	const Elf64_Phdr *segments = walk->object.segments;

	for (const Elf64_Phdr *at = segments; at < segments + walk->object.segment_count; at++)
		if (at->p_type == type && (at->p_flags & flags) == flags &&
		    address - at->p_vaddr < at->p_memsz)
			return true;
	return false;
}

static void enqueue(struct walk *walk, uint64_t address, const char *caller)
{
	for (size_t i = 0; i < walk->count; i++)
		if (walk->functions[i].address == address)
			return;
	if (walk->count < MOST_FUNCTIONS) {
		walk->functions[walk->count].address = address;
		walk->functions[walk->count++].name = caller;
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

/* A hyplet can't run the dynamic linker, so a slot that would be bound lazily is bound now. */
static int bind_slot(struct walk *walk, void **slot, const char *name)
{
	void *function = dlsym(RTLD_DEFAULT, name);

	if (function)
		*slot = function;
	return ranges_add(walk->needs, (void *)slot, sizeof(*slot));
}

static int use_import(struct walk *walk, const struct imports *import, const char *caller)
{
	void **slot = (void **)(walk->object.base + import->relocation.r_offset);
	bool is_local = import->symbol.st_shndx != SHN_UNDEF;
	const char *complaint = is_local ? NULL : judge_call(import->name, walk->online);

	if (GELF_ST_TYPE(import->symbol.st_info) == STT_OBJECT ||
	    !strcmp(import->name, "__stack_chk_fail"))
		return 0;
	if (complaint)
		return fail(-ENOEXEC, "%s uses %s, %s", function_title(caller).s,
			    demangled(import->name).s, complaint);
	/* A slot that the linker has made read-only is bound already. */
	if (!in_segment(walk, import->relocation.r_offset, PT_GNU_RELRO, 0)) {
		int err = bind_slot(walk, slot, import->name);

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

static int use_slot(struct walk *walk, uint64_t slot, const char *caller)
{
	for (struct imports at = { walk->elf }; imports_next(&at);)
		if (at.relocation.r_offset == slot)
			return use_import(walk, &at, caller);
	return 0;
}

/* A function that is being scanned */
struct function {
	const char *name;
	uint64_t start;
	uint64_t size; /* 0 if no symbol gives it */
	uint64_t furthest_branch; /* the highest address that a branch so far may go to */
};

/* Checks one instruction, and notes the imports and the other functions that it leads to. */
static int follow(struct walk *walk, const struct function *function, uint64_t address,
		  const struct instruction *instruction)
{
	const char *complaint = judge_instruction(instruction, walk->online);

	if (complaint)
		return fail(-ENOEXEC, "%s at 0x%jx (%08x) %s", function_title(function->name).s,
			    (uintmax_t)address, instruction->encoding, complaint);
	if (instruction->slot)
		return use_slot(walk, instruction->slot, function->name);
	if ((instruction->flow == FLOW_CALL || instruction->flow == FLOW_JUMP) &&
	    instruction->target - function->start >= function->size)
		enqueue(walk, instruction->target, function->name);
	return 0;
}

/* A function of unknown size ends at the first way out that no earlier branch leaps over. */
static bool ends_with(struct function *function, uint64_t address,
		      const struct instruction *instruction)
{
	if (function->size)
		return address + ARM64_INSTRUCTION_SIZE >= function->start + function->size;
	if (instruction->flow == FLOW_BRANCH &&
	    (int64_t)(instruction->target - function->furthest_branch) > 0)
		function->furthest_branch = instruction->target;
	return (instruction->flow == FLOW_JUMP || instruction->flow == FLOW_EXIT) &&
	       address >= function->furthest_branch;
}

static int scan_function(struct walk *walk, uint64_t entry, const char *caller)
{
	struct function function = { .start = entry };
	struct arm64_decoder decoder = {};

	function.name = elf_file_function_at(walk->elf, entry, &function.start, &function.size);
	if (!function.name)
		function.name = caller;
	for (uint64_t at = function.start; in_segment(walk, at, PT_LOAD, PF_X);
	     at += ARM64_INSTRUCTION_SIZE) {
		const void *bytes = (const void *)(walk->object.base + at);
		struct instruction instruction = arm64_decode(&decoder, at, bytes);
		int err = follow(walk, &function, at, &instruction);

		if (err)
			return err;
		if (ends_with(&function, at, &instruction))
			break;
	}
	return 0;
}

static bool uses_atomic_helpers(const struct walk *walk)
{
	for (size_t i = 0; i < walk->count; i++) {
		const char *name =
			elf_file_function_at(walk->elf, walk->functions[i].address, NULL, NULL);

		if (name && !strncmp(name, "__aarch64_", strlen("__aarch64_")))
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

		if (!strcmp(at.name, "__aarch64_have_lse_atomics"))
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
	GElf_Ehdr header;
	int err;

	if (!gelf_getehdr(walk->elf, &header) || header.e_machine != EM_AARCH64)
		return fail(
			-EOPNOTSUPP,
			"only an arm64 machine can run a program's hyplet; try it in tools/lab");
	if (!in_segment(walk, entry, PT_LOAD, PF_X))
		return fail(-ENOEXEC,
			    "the hyplet's entry is outside the program's text; name a function");

	/* Scanning a function adds those that it calls to the end of the list. */
	enqueue(walk, entry, "hyplet");
	for (size_t i = 0; i < walk->count; i++) {
		err = scan_function(walk, walk->functions[i].address, walk->functions[i].name);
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
	return walk_from(walk, function);
}
