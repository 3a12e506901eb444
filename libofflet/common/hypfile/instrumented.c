// SPDX-License-Identifier: MIT
/* Recognises a hyplet that was built with a sanitizer or for coverage, which only suits simulate.
 */
#include <fnmatch.h>

#include "allowed.h"
#include "common/util/text.h"
#include "hypfile.h"

/* A build is known by a symbol that it imports or defines, or by a section. */
static const struct {
	const char *pattern;
	const char *flag;
	unsigned int instrument; /* 0 if not even a simulation takes it */
} signs[] = {
	{ "__asan_*", "-fsanitize=address", HYPFILE_ADDRESS_SANITIZER },
	{ "__ubsan_*", "-fsanitize=undefined", HYPFILE_UNDEFINED_SANITIZER },
	{ "__gcov_*", "--coverage", HYPFILE_COVERAGE },
	{ "__llvm_prf_cnts", "-fprofile-instr-generate", HYPFILE_COVERAGE },
	{ "__tsan_*", "-fsanitize=thread" },
	{ "__msan_*", "-fsanitize=memory" },
	{ "__hwasan_*", "-fsanitize=hwaddress" },
};

static bool has_sign(Elf *elf, const char *pattern)
{
	GElf_Shdr header;

	for (struct symbols at = { elf, SHT_DYNSYM }; symbols_next(&at);)
		if (!fnmatch(pattern, at.name, 0))
			return true;
	return elf_file_section(elf, pattern, &header) != NULL;
}

bool hypfile_check_instruments(struct hypfile *file, struct hypfile_request *request)
{
	struct text refused = {};
	bool can_be_simulated = true;

	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		size_t length = strlen(refused.s);

		if (!has_sign(file->elf, signs[i].pattern))
			continue;
		file->instruments |= signs[i].instrument;
		if (signs[i].instrument && request->is_for_simulation)
			continue;
		can_be_simulated &= signs[i].instrument != 0;
		snprintf(refused.s + length, sizeof(refused.s) - length, "%s%s",
			 length ? " and " : "", signs[i].flag);
	}
	if (!*refused.s)
		return true;
	hypfile_complain_of_file(request, "%s was built with %s, which %s; build it without %s",
				 file->path, refused.s,
				 can_be_simulated ? "only `offletctl simulate` can run" :
						    "offlet can't run",
				 refused.s);
	return false;
}

/* A sanitizer's library also has checked forms of memcpy() and its like, which the linker prefers.
 */
bool hypfile_sanitizer_provides(const struct hypfile *file, const char *import)
{
	if (!(file->instruments & HYPFILE_SANITIZERS))
		return false;
	return !fnmatch("__asan_*", import, 0) || !fnmatch("__ubsan_*", import, 0) ||
	       !fnmatch("__sanitizer_*", import, 0) || is_string_function(import);
}
