// SPDX-License-Identifier: MIT
/* Tells from an image's first bytes what it is, and where it must lie. */
#include "store_image.h"

#include <endian.h>

/* A RISC-V Image begins with this, in little-endian. */
struct image_header {
	uint64_t code;
	uint64_t text_offset;
	uint64_t image_size;
	uint64_t unused[4];
	char magic[4];
	uint32_t pe_offset;
};

#define IMAGE_MAGIC "RSC\x05"

/* A flat boot loader has no header. OpenSBI's next stage is linked for this offset by custom. */
#define LOADER_OFFSET (2ULL << 20)
#define LOADER_VARIABLES_BYTES (16ULL << 20)

#define UNPACK "unpack it, or give the kernel's arch/riscv/boot/Image"
#define EXTRACT "take the kernel out of it with dumpimage, and give that"
#define SIGN(at, text) .offset = (at), .magic = (text), .length = sizeof(text) - 1

static const struct {
	size_t offset;
	const char *magic;
	size_t length;
	const char *kind;
	const char *remedy;
} unbootable[] = {
	{ SIGN(0, "\x1f\x8b"), "compressed with gzip", UNPACK },
	{ SIGN(0, "\x28\xb5\x2f\xfd"), "compressed with zstd", UNPACK },
	{ SIGN(0, "\3757zXZ"), "compressed with xz", UNPACK },
	{ SIGN(0, "\x5d\0\0"), "compressed with lzma", UNPACK },
	{ SIGN(0, "\x02\x21\x4c\x18"), "compressed with lz4", UNPACK },
	{ SIGN(0, "\x04\x22\x4d\x18"), "compressed with lz4", UNPACK },
	{ SIGN(0, "\x89LZO"), "compressed with lzop", UNPACK },
	{ SIGN(0, "BZh"), "compressed with bzip2", UNPACK },
	{ SIGN(4, "zimg"), "compressed inside an EFI program", UNPACK },
	{ SIGN(0, "\177ELF"), "an ELF file",
	  "give the kernel's arch/riscv/boot/Image, or flatten it with 'objcopy -O binary'" },
	{ SIGN(0, "\x27\x05\x19\x56"), "a uImage", EXTRACT },
	{ SIGN(0, "\xd0\x0d\xfe\xed"), "a FIT image or a device tree", EXTRACT },
	{ SIGN(56, "ARM\x64"), "a kernel for arm64", "give one for riscv64" },
};

static int refuse_unbootable(const char *path, const char *bytes, size_t size)
{
	if (!size)
		return fail(-ENOEXEC, "%s is empty; give a RISC-V Image or a flat boot loader",
			    path);
	for (size_t i = 0; i < ARRAY_SIZE(unbootable); i++) {
		if (size < unbootable[i].offset + unbootable[i].length)
			continue;
		if (!memcmp(bytes + unbootable[i].offset, unbootable[i].magic,
			    unbootable[i].length))
			return fail(-ENOEXEC, "%s is %s; %s", path, unbootable[i].kind,
				    unbootable[i].remedy);
	}
	return 0;
}

int store_image_needs(const char *path, const char *bytes, size_t size, struct image_needs *needs)
{
	struct image_header header = {};
	int err;

	if (size >= sizeof(header))
		memcpy(&header, bytes, sizeof(header));
	if (!memcmp(header.magic, IMAGE_MAGIC, sizeof(header.magic))) {
		*needs = (struct image_needs){
			.offset = le64toh(header.text_offset),
			.size = le64toh(header.image_size),
			.can_move = true,
		};
		/* A signature may follow the kernel, and is copied with it. */
		if (needs->size < size)
			needs->size = size;
		return 0;
	}

	err = refuse_unbootable(path, bytes, size);
	if (err)
		return err;
	*needs = (struct image_needs){
		.offset = LOADER_OFFSET,
		.size = size + LOADER_VARIABLES_BYTES,
	};
	return 0;
}
