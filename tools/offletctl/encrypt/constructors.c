// SPDX-License-Identifier: MIT
#include "constructors.h"

#include "common/hypfile/demangle.h"

/* The compiler's start-up code has no size in the table, so this goes by the first address. */
static const char *function_starting_at(Elf *elf, uint64_t address)
{
	for (struct symbols at = { elf, SHT_SYMTAB }; symbols_next(&at);)
		if (GELF_ST_TYPE(at.symbol.st_info) == STT_FUNC && at.symbol.st_value == address)
			return at.name;
	return NULL;
}

/* The first two register tables for unwinding, and the last finds no newer atomics in a hyplet. */
static bool can_be_left_out(const char *name)
{
	return !strcmp(name, "frame_dummy") || !strcmp(name, "__do_init") ||
	       !strcmp(name, "init_have_lse_atomics");
}

static int check_constructor(const struct hypfile *file, const struct flat_image *image,
			     uint64_t slot)
{
	const char *name = NULL;
	uint64_t address;

	if (flat_image_read(image, ENCRYPTED_IMAGE_START + slot, &address))
		name = function_starting_at(file->elf, address - ENCRYPTED_IMAGE_START);
	if (!name)
		return fail(
			-ENOEXEC,
			"%s is stripped, so its constructors can't be checked; encrypt the build with its symbols, which stay out of the result",
			file->path);
	if (can_be_left_out(name))
		return 0;
	return fail(
		-ENOEXEC,
		"%s has the constructor %s, and no process can run that of an encrypted hyplet; give its variables constant initialisers, or do that work in the first call",
		file->path, demangled(name).s);
}

int check_no_constructors(const struct hypfile *file, const struct flat_image *image)
{
	GElf_Shdr header;
	int err = 0;

	if (!elf_file_section(file->elf, ".init_array", &header))
		return 0;
	for (uint64_t at = 0; !err && at < header.sh_size; at += sizeof(uint64_t))
		err = check_constructor(file, image, header.sh_addr + at);
	return err;
}
