// SPDX-License-Identifier: MIT
#include "architecture.h"

#include <byteswap.h>
#include <elf.h>

#include "common/util/util.h"

#ifdef __aarch64__
#define OWN_MACHINE EM_AARCH64
#elif defined(__x86_64__)
#define OWN_MACHINE EM_X86_64
#elif defined(__riscv)
#define OWN_MACHINE EM_RISCV
#endif

struct architecture {
	unsigned int machine;
	const char *name;
	const char *name_of_32_bits;
	const char *compiler;
	const struct instruction_set *instructions;
};

static const struct architecture architectures[] = {
	{ EM_AARCH64, "arm64", "32-bit arm64", "aarch64-linux-gnu-gcc", &arm64_instructions },
	{ EM_RISCV, "riscv64", "riscv32", "riscv64-linux-gnu-gcc", &riscv_instructions },
	{ EM_X86_64, "x86-64", "x32", "x86_64-linux-gnu-gcc" },
	{ EM_ARM, "32-bit Arm", "32-bit Arm" },
	{ EM_386, "32-bit x86", "32-bit x86" },
};

static const struct architecture *find_architecture(unsigned int machine)
{
	static const struct architecture other = { EM_NONE, "an unknown processor",
						   "an unknown 32-bit processor" };

	for (size_t i = 0; i < ARRAY_SIZE(architectures); i++)
		if (architectures[i].machine == machine)
			return &architectures[i];
	return &other;
}

unsigned int architecture_own(void)
{
	return OWN_MACHINE;
}

const char *architecture_name(unsigned int machine)
{
	return find_architecture(machine)->name;
}

const struct instruction_set *architecture_instructions(unsigned int machine)
{
	return find_architecture(machine)->instructions;
}

/* A hyplet passes doubles to libm and to hyp_print(), so it must pass them as Linux's programs do.
 */
static int check_riscv_abi(uint32_t flags, const char *path)
{
	const char *abi;

	switch (flags & EF_RISCV_FLOAT_ABI) {
	case EF_RISCV_FLOAT_ABI_DOUBLE:
		return 0;
	case EF_RISCV_FLOAT_ABI_SOFT:
		abi = "soft-float ABI, lp64";
		break;
	case EF_RISCV_FLOAT_ABI_SINGLE:
		abi = "single-float ABI, lp64f";
		break;
	default:
		abi = "quad-float ABI, lp64q";
		break;
	}
	return fail(
		-ENOEXEC,
		"%s is built for riscv64's %s, and Linux uses lp64d; build it with -march=rv64gc -mabi=lp64d",
		path, abi);
}

static int refuse_foreign(const Elf64_Ehdr *header, const char *path, bool only_to_check)
{
	bool is_big_endian = header->e_ident[EI_DATA] == ELFDATA2MSB;
	const struct architecture *own = find_architecture(OWN_MACHINE);
	const struct architecture *its =
		find_architecture(is_big_endian ? bswap_16(header->e_machine) : header->e_machine);
	const char *name =
		header->e_ident[EI_CLASS] == ELFCLASS32 ? its->name_of_32_bits : its->name;
	const char *order = is_big_endian ? ", big-endian" : "";

	if (only_to_check)
		return fail(
			-ENOEXEC,
			"%s is for a foreign architecture (%s%s), and this machine is %s; build it for arm64 or riscv64, whichever the board is",
			path, name, order, own->name);
	return fail(
		-ENOEXEC,
		"%s is for a foreign architecture (%s%s), and this machine is %s; build it with cc here, or with %s elsewhere",
		path, name, order, own->name, own->compiler);
}

int architecture_check(const char *bytes, size_t size, const char *path, bool only_to_check)
{
	Elf64_Ehdr header;

	if (size < sizeof(header) || memcmp(bytes, ELFMAG, SELFMAG) != 0)
		return 0;
	/* A 32-bit header is the same as far as e_machine. */
	memcpy(&header, bytes, sizeof(header));
	if (header.e_ident[EI_CLASS] == ELFCLASS32 || header.e_ident[EI_DATA] == ELFDATA2MSB)
		return refuse_foreign(&header, path, only_to_check);
	if (header.e_machine != OWN_MACHINE &&
	    !(only_to_check && architecture_instructions(header.e_machine)))
		return refuse_foreign(&header, path, only_to_check);
	if (header.e_machine == EM_RISCV)
		return check_riscv_abi(header.e_flags, path);
	return 0;
}
