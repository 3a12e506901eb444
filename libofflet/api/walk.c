// SPDX-License-Identifier: MIT
/*
 * The static analyser for a function inside a program. The rest of the program may do as it likes,
 * so this follows direct calls from the entry. Calls through pointers are left to the held core.
 */
#include <dlfcn.h>

#include "api.h"
#include "common/hypfile/allowed.h"

#define MOST_FUNCTIONS 1024

struct walk {
	struct object object;
	Elf *elf;
	bool online;
	struct ranges *needs;
	size_t count;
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
					     "hyp_print_integers", "hyp_lock", "hyp_unlock" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(name, names[i]))
			return true;
	return false;
}

static const char *judge_call(const char *name, bool online)
{
	if (online && (!strcmp(name, "hyp_print") || is_string_function(name)))
		return "which uses floating-point registers, and an online core can't lend them; use hyp_print_integers() and plain loops";
	if (is_hyplet_service(name) || is_string_function(name))
		return NULL;
	return strncmp(name, "hyp", 3) ? judge_import(name, online) :
					 "which is for Linux's threads; call it from one";
}

/* A hyplet can't run the dynamic linker, so a slot that is bound lazily is bound now. */
static int use_import(struct walk *walk, const struct imports *import, const char *caller)
{
	void **slot = (void **)(walk->object.base + import->relocation.r_offset);
	bool is_local = import->symbol.st_shndx != SHN_UNDEF;
	const char *complaint = is_local ? NULL : judge_call(import->name, walk->online);
	int err = 0;

	if (GELF_ST_TYPE(import->symbol.st_info) == STT_OBJECT ||
	    !strcmp(import->name, "__stack_chk_fail"))
		return 0;
	if (complaint)
		return fail(-ENOEXEC, "%s() uses %s, %s", caller, import->name, complaint);
	if (!in_segment(walk, import->relocation.r_offset, PT_GNU_RELRO, 0)) {
		*slot = dlsym(RTLD_DEFAULT, import->name) ?: *slot;
		err = ranges_add(walk->needs, (void *)slot, sizeof(*slot), false);
	}
	if (is_local)
		enqueue(walk, import->symbol.st_value, caller);
	else if (!err && !is_hyplet_service(import->name))
		err = ranges_add_library(walk->needs, *slot);
	return err;
}

static int use_slot(struct walk *walk, uint64_t slot, const char *caller)
{
	for (struct imports at = { walk->elf }; imports_next(&at);)
		if (at.relocation.r_offset == slot)
			return use_import(walk, &at, caller);
	return 0;
}

/* b.cond, cbz and cbnz, or tbz and tbnz: how far forward it may go, or 0. */
static uint64_t forward_reach(uint32_t instruction)
{
	bool wide = (instruction & 0xff000000) == 0x54000000 ||
		    (instruction & 0x7e000000) == 0x34000000;
	int bits = wide ? 19 : (instruction & 0x7e000000) == 0x36000000 ? 14 : 0;

	return bits && !(instruction >> (4 + bits) & 1) ?
		       (instruction >> 5 & ((1U << bits) - 1)) * 4ULL :
		       0;
}

/* b, br or ret, or a trap */
static bool never_falls_through(uint32_t instruction)
{
	return instruction >> 26 == 5 || (instruction & 0xffbff000) == 0xd61f0000 ||
	       (instruction & 0xffe0001f) == 0xd4200000;
}

/* Without a symbol's size, it ends at the first exit that no earlier branch leaps over. */
static int scan(struct walk *walk, uint64_t start, const char *caller)
{
	uint64_t size = 0, reach = start, target, slot;
	const char *name = elf_file_function_at(walk->elf, start, &start, &size) ?: caller;
	struct slot_tracker tracker = {};
	int err = 0;

	for (uint64_t at = start;
	     !err && (!size || at < start + size) && in_segment(walk, at, PT_LOAD, PF_X); at += 4) {
		uint32_t instruction = *(const uint32_t *)(walk->object.base + at);
		const char *complaint = judge_instruction(instruction, walk->online);

		if (complaint)
			return fail(-ENOEXEC, "%s() at 0x%jx (%08x) %s", name, (uintmax_t)at,
				    instruction, complaint);
		slot = slot_tracker_step(&tracker, at, instruction);
		if (slot)
			err = use_slot(walk, slot, name);
		if (branch_target(at, instruction, &target) && target - start >= size)
			enqueue(walk, target, name);
		if (at + forward_reach(instruction) > reach)
			reach = at + forward_reach(instruction);
		if (!size && at == reach && never_falls_through(instruction))
			break;
	}
	return err;
}

/* libgcc's atomic helpers read one byte of the program's variables, to choose their instructions.
 */
static int use_atomics_flag(struct walk *walk)
{
	for (size_t i = 0; i < walk->count; i++) {
		if (strncmp(elf_file_function_at(walk->elf, walk->functions[i].address, NULL, NULL) ?:
				    "",
			    "__aarch64_", 10) != 0)
			continue;
		for (struct symbols at = { walk->elf, SHT_SYMTAB }; symbols_next(&at);)
			if (!strcmp(at.name, "__aarch64_have_lse_atomics"))
				return ranges_add(walk->needs,
						  (void *)(walk->object.base + at.symbol.st_value),
						  1, false);
	}
	return 0;
}

static int check_signature(const struct object *object, const char *bytes, size_t size)
{
	auto_free char *path = realpath(object->path, NULL);

	return signature_check(path ?: object->path, bytes, size);
}

int walk_function(hyp_function function, bool online, struct ranges *needs)
{
	auto_free struct walk *walk = calloc(1, sizeof(*walk));
	auto_free char *bytes = NULL;
	Elf *elf cleanup(elf_end_p) = NULL;
	GElf_Ehdr header;
	size_t size;
	int err;

	err = walk ? object_find((void *)function, &walk->object) : fail_memory();
	err = err ?: read_file(walk->object.path, HYPLET_MAX_MEMORY, &bytes, &size);
	err = err						  ?:
		      check_signature(&walk->object, bytes, size) ?:
		      elf_file_open(bytes, size, walk->object.path, &elf);
	if (err)
		return err;
	if (!gelf_getehdr(elf, &header) || header.e_machine != EM_AARCH64)
		return fail(
			-EOPNOTSUPP,
			"only an arm64 machine can run a program's hyplet; try it in tools/lab");
	if (!in_segment(walk, (uintptr_t)function - walk->object.base, PT_LOAD, PF_X))
		return fail(-ENOEXEC,
			    "the hyplet's entry is outside the program's text; name a function");

	walk->elf = elf;
	walk->online = online;
	walk->needs = needs;
	enqueue(walk, (uintptr_t)function - walk->object.base, "hyplet");
	for (size_t i = 0; !err && i < walk->count; i++)
		err = scan(walk, walk->functions[i].address, walk->functions[i].name);
	return err				       ?:
		       use_atomics_flag(walk)	       ?:
		       ranges_add_library(needs, NULL) ?:
		       ranges_add_object(needs, (void *)function, OBJECT_FIXED);
}
