// SPDX-License-Identifier: MIT
#include "elf_file.h"

static bool fits(uint64_t offset, uint64_t length, size_t size)
{
	return offset <= size && length <= size - offset;
}

/* Whether all that the headers describe lies inside the file, so that it can be read unchecked. */
static bool is_whole(Elf *elf, size_t size)
{
	GElf_Ehdr header;
	GElf_Phdr segment;
	GElf_Shdr section;

	if (!gelf_getehdr(elf, &header) ||
	    !fits(header.e_shoff, header.e_shnum * sizeof(section), size))
		return false;
	for (int i = 0; i < header.e_phnum; i++)
		if (!gelf_getphdr(elf, i, &segment) ||
		    !fits(segment.p_offset, segment.p_filesz, size))
			return false;
	for (Elf_Scn *at = NULL; (at = elf_nextscn(elf, at));)
		if (!gelf_getshdr(at, &section) ||
		    (section.sh_type != SHT_NOBITS &&
		     !fits(section.sh_offset, section.sh_size, size)))
			return false;
	return true;
}

int elf_file_open(char *bytes, size_t size, const char *path, Elf **ret)
{
	Elf *elf cleanup(elf_end_p) = NULL;

	if (size < SELFMAG || memcmp(bytes, ELFMAG, SELFMAG) != 0)
		return fail(
			-ENOEXEC,
			"%s is not an ELF file; name the compiled hyplet, built with cc -shared -fPIC",
			path);
	if (size > EI_DATA && (bytes[EI_CLASS] != ELFCLASS64 || bytes[EI_DATA] != ELFDATA2LSB))
		return fail(
			-ENOEXEC,
			"%s is for a foreign architecture, or is damaged; build it for arm64 or riscv64",
			path);
	elf_version(EV_CURRENT);
	elf = elf_memory(bytes, size);
	if (!elf || elf_kind(elf) != ELF_K_ELF || !is_whole(elf, size))
		return fail(-ENOEXEC, "%s is truncated or damaged; copy or build it again", path);
	*ret = take(elf);
	return 0;
}

/* A damaged file may point outside its table of strings, which reads here as an empty name. */
static const char *string_at(Elf *elf, size_t table, size_t offset)
{
	const char *string = elf_strptr(elf, table, offset);

	return string ? string : "";
}

Elf_Scn *elf_file_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, header) &&
		    !strcmp(string_at(elf, names, header->sh_name), name))
			return section;
	return NULL;
}

static bool has_type(Elf_Scn *section, unsigned int type, GElf_Shdr *header)
{
	return section && gelf_getshdr(section, header) && header->sh_type == type;
}

static bool get_symbol(Elf *elf, Elf_Scn *table, int index, GElf_Sym *symbol, const char **name)
{
	GElf_Shdr header;

	if (!gelf_getshdr(table, &header) || !gelf_getsym(elf_getdata(table, NULL), index, symbol))
		return false;
	*name = string_at(elf, header.sh_link, symbol->st_name);
	return true;
}

bool symbols_next(struct symbols *symbols)
{
	GElf_Shdr header;

	do {
		if (has_type(symbols->section, symbols->table_type, &header) &&
		    get_symbol(symbols->elf, symbols->section, ++symbols->index, &symbols->symbol,
			       &symbols->name))
			return true;
		symbols->index = 0;
	} while ((symbols->section = elf_nextscn(symbols->elf, symbols->section)));
	return false;
}

bool imports_next(struct imports *imports)
{
	GElf_Shdr header;

	do {
		while (has_type(imports->section, SHT_RELA, &header) &&
		       gelf_getrela(elf_getdata(imports->section, NULL), imports->index++,
				    &imports->relocation)) {
			int index = (int)GELF_R_SYM(imports->relocation.r_info);

			if (index &&
			    get_symbol(imports->elf, elf_getscn(imports->elf, header.sh_link),
				       index, &imports->symbol, &imports->name))
				return true;
		}
		imports->index = 0;
	} while ((imports->section = elf_nextscn(imports->elf, imports->section)));
	return false;
}

const char *elf_file_needed(Elf *elf, const char *start)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_file_section(elf, ".dynamic", &header);
	GElf_Dyn entry;

	for (int i = 0; section && gelf_getdyn(elf_getdata(section, NULL), i, &entry); i++) {
		const char *name = string_at(elf, header.sh_link, entry.d_un.d_val);

		if (entry.d_tag == DT_NEEDED && !strncmp(name, start, strlen(start)))
			return name;
	}
	return NULL;
}

const char *elf_file_function_at(Elf *elf, uint64_t address, uint64_t *start, uint64_t *size)
{
	static const unsigned int tables[] = { SHT_SYMTAB, SHT_DYNSYM };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		for (struct symbols at = { elf, tables[i] }; symbols_next(&at);) {
			if (GELF_ST_TYPE(at.symbol.st_info) != STT_FUNC ||
			    address - at.symbol.st_value >= at.symbol.st_size)
				continue;
			if (start)
				*start = at.symbol.st_value;
			if (size)
				*size = at.symbol.st_size;
			return at.name;
		}
	}
	return NULL;
}
