/* SPDX-License-Identifier: MIT */
/* The relocations of one object, made in a flat image that has its segments. */
#ifndef ENCRYPT_RELOCATE_H
#define ENCRYPT_RELOCATE_H

#include "flat_image.h"
#include "link_rules.h"

struct linked_object {
	const struct link_rules *rules;
	const char *path;
	Elf *elf;
	const char *bytes;
	uint64_t base;
};

/* @libm is where libm's functions are found, and may be @object itself, or NULL. */
int relocate(struct flat_image *image, const struct linked_object *object,
	     const struct linked_object *libm);

#endif
