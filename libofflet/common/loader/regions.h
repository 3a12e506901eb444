/* SPDX-License-Identifier: MIT */
/* The parts of this process's memory that a hyplet is to see. */
#ifndef LOADER_REGIONS_H
#define LOADER_REGIONS_H

#include <limits.h>

#include "uapi/abi.h"
#include "common/util/util.h"

struct range {
	uintptr_t start, end; /* whole pages */
	bool copy; /* a read-only copy will do, even if the process can write it */
};

struct ranges {
	size_t count;
	struct range at[HYPLET_MAX_REGIONS];
};

/* Adds the pages that hold a range. The hyplet will share those that the process can write. */
int ranges_add(struct ranges *ranges, const void *start, size_t size);

/* Whether any one of @ranges holds all of @range. */
bool ranges_cover(const struct ranges *ranges, const struct range *range);

/* A program or library that is loaded in this process */
struct object {
	uintptr_t base;
	char path[PATH_MAX];
	const void *segments;
	size_t segment_count;
};

/* Finds the one that holds @address. */
int object_find(const void *address, struct object *object);

enum object_part {
	OBJECT_FIXED, /* text, constants and what the linker has made read-only */
	OBJECT_COPY, /* those, and a copy of its variables */
	OBJECT_WHOLE, /* those, and its variables, shared */
};

int ranges_add_object(struct ranges *ranges, const void *address, enum object_part part);

/*
 * Adds what a function of libc or libm reads: a copy of its library, and the stack protector's
 * canary. If @function is NULL, it adds only the canary.
 */
int ranges_add_library(struct ranges *ranges, const void *function);

/* A line of /proc/self/maps */
struct mapping {
	uintptr_t start, end;
	bool readable, writable, executable, private;
	char name[64];
};

FILE *mappings_open(void);
bool mappings_next(FILE *maps, struct mapping *mapping);

/* Turn ranges into the module's regions, each with the access that the process has. */
int regions_resolve(const struct ranges *ranges, const void *rings, struct hyplet_region *regions,
		    __u64 *count);

/* Adds one that overlaps none of them, in its place in their order. */
int regions_insert(struct hyplet_region *regions, __u64 *count, const struct hyplet_region *region);

#endif
