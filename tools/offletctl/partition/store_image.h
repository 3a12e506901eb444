/* SPDX-License-Identifier: MIT */
/* What Linux's domain is to boot: a RISC-V Image, or a flat boot loader for S-mode. */
#ifndef PARTITION_STORE_IMAGE_H
#define PARTITION_STORE_IMAGE_H

#include "common/util/util.h"

struct image_needs {
	uint64_t offset; /* from the start of RAM */
	uint64_t size; /* with its variables */
	bool can_move; /* up from that offset */
};

/* It fails for a file that can't be entered at its first byte. */
int store_image_needs(const char *path, const char *bytes, size_t size, struct image_needs *needs);

#endif
