// SPDX-License-Identifier: MIT
#include "relocate.h"

/* Debian 12's headers lack these two. */
#ifndef SHT_RELR
#define SHT_RELR 19
#endif
#define VERSION_IS_HIDDEN 0x8000

/* From the thread pointer. arm64's ABI keeps the first 16 bytes for itself. */
#define ERRNO_OFFSET 16

struct work {
	struct flat_image *image;
	const struct linked_object *object, *libm;
};

static int damaged(const struct work *work)
{
	return fail(-ENOEXEC, "%s has a damaged relocation; build it again", work->object->path);
}

static int needs_dynamic_linker(const struct work *work)
{
	return fail(
		-ENOEXEC,
		"%s needs the dynamic linker to choose a function, or for thread-local storage; build it without ifunc, target_clones and __thread",
		work->object->path);
}

/* A library keeps old versions of a function, which it hides from programs that are linked today.
 */
static bool is_current_version(Elf *elf, int index)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_file_section(elf, ".gnu.version", &header);
	GElf_Versym version;

	return !section || !gelf_getversym(elf_getdata(section, NULL), index, &version) ||
	       !(version & VERSION_IS_HIDDEN);
}

static bool find_export(Elf *elf, const char *name, GElf_Sym *symbol)
{
	for (struct symbols at = { elf, SHT_DYNSYM }; symbols_next(&at);) {
		if (at.symbol.st_shndx == SHN_UNDEF || strcmp(at.name, name) != 0 ||
		    !is_current_version(elf, at.index))
			continue;
		*symbol = at.symbol;
		return true;
	}
	return false;
}

/*
 * libm wants a canary for its stack protector. That is there to catch mistakes, so any constant
 * will do, such as the first word of its file. It calls the rest of libc only for errors that a
 * plain hyplet couldn't survive either.
 */
static uint64_t import_of_libm(const struct linked_object *libm, const char *name)
{
	return strcmp(name, "__stack_chk_guard") == 0 ? libm->base : 0;
}

static int find_address(const struct work *work, const struct imports *import, uint64_t *address)
{
	const struct linked_object *owner = work->object;
	GElf_Sym symbol = import->symbol;

	*address = 0;
	if (symbol.st_shndx == SHN_UNDEF) {
		owner = work->libm;
		if (work->object == work->libm) {
			*address = import_of_libm(work->libm, import->name);
			return 0;
		}
		if (!owner || !find_export(owner->elf, import->name, &symbol)) {
			if (GELF_ST_BIND(symbol.st_info) == STB_WEAK)
				return 0;
			return fail(-ENOEXEC, "%s uses %s, which libm lacks; link its code in",
				    work->object->path, import->name);
		}
	}
	if (GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC)
		return needs_dynamic_linker(work);
	*address = symbol.st_value;
	if (symbol.st_shndx != SHN_ABS)
		*address += owner->base;
	return 0;
}

static int store(const struct work *work, uint64_t offset, uint64_t word)
{
	if (!flat_image_write(work->image, work->object->base + offset, word))
		return damaged(work);
	return 0;
}

static int relocate_import(const struct work *work, const struct imports *import)
{
	const struct link_rules *rules = work->object->rules;
	const GElf_Rela *relocation = &import->relocation;
	uint64_t type = GELF_R_TYPE(relocation->r_info), address;
	int err;

	if (type == rules->thread_offset && !strcmp(import->name, "errno"))
		return store(work, relocation->r_offset, ERRNO_OFFSET);
	if (type != rules->symbol && type != rules->symbol_in_got && type != rules->function_in_plt)
		return needs_dynamic_linker(work);
	err = find_address(work, import, &address);
	if (err)
		return err;
	return store(work, relocation->r_offset, address + relocation->r_addend);
}

/* Those of a section that name no symbol */
static int relocate_relative(const struct work *work, Elf_Scn *section)
{
	const struct link_rules *rules = work->object->rules;
	GElf_Rela at;
	int err = 0;

	for (int i = 0; !err && gelf_getrela(elf_getdata(section, NULL), i, &at); i++) {
		if (GELF_R_SYM(at.r_info) || GELF_R_TYPE(at.r_info) == rules->nothing)
			continue;
		if (GELF_R_TYPE(at.r_info) != rules->own_address)
			return needs_dynamic_linker(work);
		err = store(work, at.r_offset, work->object->base + at.r_addend);
	}
	return err;
}

static int add_base(const struct work *work, uint64_t offset)
{
	uint64_t base = work->object->base, word;

	if (!flat_image_read(work->image, base + offset, &word))
		return damaged(work);
	return store(work, offset, base + word);
}

/*
 * The packed form of relative relocations. An even entry is a word's offset. An odd one has a bit
 * for each of the 63 words that follow those that the entry before it has covered.
 */
static int relocate_packed(const struct work *work, const GElf_Shdr *header)
{
	uint64_t next = 0, entry;
	int err = 0;

	for (uint64_t at = 0; !err && at + sizeof(entry) <= header->sh_size; at += sizeof(entry)) {
		memcpy(&entry, work->object->bytes + header->sh_offset + at, sizeof(entry));
		if (!(entry & 1)) {
			err = add_base(work, entry);
			next = entry + sizeof(uint64_t);
			continue;
		}
		for (int bit = 1; !err && bit < 64; bit++, next += sizeof(uint64_t))
			if (entry >> bit & 1)
				err = add_base(work, next);
	}
	return err;
}

int relocate(struct flat_image *image, const struct linked_object *object,
	     const struct linked_object *libm)
{
	const struct work work = { image, object, libm };
	GElf_Shdr header;
	int err = 0;

	for (Elf_Scn *section = NULL; !err && (section = elf_nextscn(object->elf, section));) {
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC))
			continue;
		if (header.sh_type == SHT_RELA)
			err = relocate_relative(&work, section);
		else if (header.sh_type == SHT_RELR)
			err = relocate_packed(&work, &header);
	}
	for (struct imports at = { object->elf }; !err && imports_next(&at);)
		/* A linker may also have kept the relocations that it has made itself. */
		if (gelf_getshdr(at.section, &header) && header.sh_flags & SHF_ALLOC)
			err = relocate_import(&work, &at);
	return err;
}
