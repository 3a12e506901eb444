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

static bool can_be_left_out(const char *name)
{
	static const char *const needless[] = {
		"_init", /* libc's, for profiling */
		"frame_dummy", /* gcc's, for unwinding */
		"__do_init", /* clang's, likewise */
		"init_have_lse_atomics", /* libgcc's, which finds none in a hyplet */
		"wire_all_lines", /* hyplet/test_access.c's, for unit tests */
	};

	for (size_t i = 0; i < ARRAY_SIZE(needless); i++)
		if (!strcmp(name, needless[i]))
			return true;
	return false;
}

static int check_constructor(const struct hypfile *file, uint64_t address, enum linked_for purpose)
{
	const char *name = function_starting_at(file->elf, address);

	if (!name)
		return fail(
			-ENOEXEC,
			"%s is stripped, so its constructors can't be checked; %s the build with its symbols, which stay out of the result",
			file->path, purpose == FOR_ENCRYPTION ? "encrypt" : "use");
	if (can_be_left_out(name))
		return 0;
	return fail(
		-ENOEXEC,
		"%s has the constructor %s, and no process can run that of %s hyplet; give its variables constant initialisers, or do that work in the first call",
		file->path, demangled(name).s,
		purpose == FOR_ENCRYPTION ? "an encrypted" : "a partition's");
}

/* The linker's -init names one more. */
static int check_first_constructor(const struct hypfile *file, enum linked_for purpose)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_file_section(file->elf, ".dynamic", &header);
	GElf_Dyn entry;

	for (int i = 0; section && gelf_getdyn(elf_getdata(section, NULL), i, &entry); i++)
		if (entry.d_tag == DT_INIT)
			return check_constructor(file, entry.d_un.d_ptr, purpose);
	return 0;
}

int check_no_constructors(const struct hypfile *file, const struct flat_image *image,
			  enum linked_for purpose)
{
	int err = check_first_constructor(file, purpose);
	GElf_Shdr header;

	if (!elf_file_section(file->elf, ".init_array", &header))
		return err;
	for (uint64_t at = 0; !err && at < header.sh_size; at += sizeof(uint64_t)) {
		uint64_t address = 0;

		flat_image_read(image, ENCRYPTED_IMAGE_START + header.sh_addr + at, &address);
		err = check_constructor(file, address - ENCRYPTED_IMAGE_START, purpose);
	}
	return err;
}
