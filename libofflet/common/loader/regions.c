// SPDX-License-Identifier: MIT
/* Works out which pages a hyplet needs, and describes them as the module wants them. */
#include "regions.h"

#include <dlfcn.h>
#include <link.h>

static uintptr_t page_down(uintptr_t address)
{
	return address & -(uintptr_t)getpagesize();
}

static uintptr_t page_up(uintptr_t address)
{
	return page_down(address + getpagesize() - 1);
}

static int too_many_mappings(void)
{
	return fail(-E2BIG, "a hyplet may have %d mappings; map fewer, larger ones",
		    HYPLET_MAX_REGIONS);
}

static int add_range(struct ranges *ranges, const void *start, size_t size, bool copy)
{
	uintptr_t address = (uintptr_t)start;
	struct range range = { page_down(address), page_up(address + size), copy };

	if (!size || range.end <= range.start || address + size < address)
		return fail(-EINVAL, "the range at %p is empty, or wraps round; check its size",
			    start);
	for (const struct range *at = ranges->at; at < ranges->at + ranges->count; at++)
		if (at->start == range.start && at->end == range.end && at->copy == copy)
			return 0;
	if (ranges->count == ARRAY_SIZE(ranges->at))
		return too_many_mappings();
	ranges->at[ranges->count++] = range;
	return 0;
}

int ranges_add(struct ranges *ranges, const void *start, size_t size)
{
	return add_range(ranges, start, size, false);
}

bool ranges_cover(const struct ranges *ranges, const struct range *range)
{
	for (const struct range *at = ranges->at; at < ranges->at + ranges->count; at++)
		if (at->start <= range->start && at->end >= range->end)
			return true;
	return false;
}

struct object_search {
	uintptr_t address;
	struct object *found;
};

static int match_object(struct dl_phdr_info *info, size_t size, void *data)
{
	const struct object_search *search = data;
	struct object *object = search->found;

	for (size_t i = 0; i < info->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &info->dlpi_phdr[i];
		uintptr_t start = info->dlpi_addr + segment->p_vaddr;

		if (segment->p_type != PT_LOAD || search->address - start >= segment->p_memsz)
			continue;
		object->base = info->dlpi_addr;
		object->segments = info->dlpi_phdr;
		object->segment_count = info->dlpi_phnum;
		/* The main program is the object that has no name. */
		COPY_TEXT(object->path, *info->dlpi_name ? info->dlpi_name : "/proc/self/exe");
		return 1;
	}
	return 0;
}

int object_find(const void *address, struct object *object)
{
	struct object_search search = { .address = (uintptr_t)address, .found = object };

	if (!dl_iterate_phdr(match_object, &search))
		return fail(
			-ENOEXEC,
			"%p is outside the text of the program and its libraries; name a function",
			address);
	return 0;
}

int ranges_add_object(struct ranges *ranges, const void *address, enum object_part part)
{
	struct object object;
	int err = object_find(address, &object);

	for (size_t i = 0; !err && i < object.segment_count; i++) {
		const Elf64_Phdr *segment = (const Elf64_Phdr *)object.segments + i;
		uintptr_t start = object.base + segment->p_vaddr, end = start + segment->p_memsz;

		/*
		 * The dynamic linker makes only whole pages read-only. The rest of that segment is
		 * among the variables.
		 */
		if (segment->p_type == PT_GNU_RELRO)
			end = page_down(end);
		else if (segment->p_type != PT_LOAD ||
			 (segment->p_flags & PF_W && part == OBJECT_FIXED))
			continue;
		if (end > start)
			err = add_range(ranges, (void *)start, end - start, part != OBJECT_WHOLE);
	}
	return err;
}

int ranges_add_library(struct ranges *ranges, const void *function)
{
	const void *guard = dlsym(RTLD_DEFAULT, "__stack_chk_guard");

	if (function) {
		int err = ranges_add_object(ranges, function, OBJECT_COPY);

		if (err)
			return err;
	}
	if (!guard)
		return 0;
	return add_range(ranges, guard, sizeof(long), true);
}

FILE *mappings_open(void)
{
	return fopen("/proc/self/maps", "re");
}

/* A line reads "START-END rwxp OFFSET DEVICE INODE NAME", where NAME is /a/path or [special]. */
bool mappings_next(FILE *maps, struct mapping *mapping)
{
	char line[PATH_MAX + 128], access[5] = {}, *at;

	if (!maps || !fgets(line, sizeof(line), maps))
		return false;
	line[strcspn(line, "\n")] = '\0';
	mapping->start = strtoul(line, &at, 16);
	mapping->end = strtoul(at + 1, &at, 16);
	COPY_TEXT(access, at + 1);
	mapping->readable = access[0] == 'r';
	mapping->writable = access[1] == 'w';
	mapping->executable = access[2] == 'x';
	mapping->private = access[3] == 'p';
	COPY_TEXT(mapping->name, at + strcspn(at, "/["));
	return true;
}

/* Joins it to the last region if it can, since the module takes only so many. */
static int append_region(struct hyplet_region *regions, __u64 *count, uintptr_t start,
			 uintptr_t end, __u64 kind)
{
	struct hyplet_region *last = *count ? &regions[*count - 1] : NULL;

	if (last && last->kind == kind && last->start + last->size == start) {
		last->size += end - start;
		return 0;
	}
	if (*count == HYPLET_MAX_REGIONS)
		return too_many_mappings();
	regions[(*count)++] = (struct hyplet_region){ start, end - start, kind };
	return 0;
}

/* Ranges may overlap. A piece is a run of pages in which no range starts or ends. */
struct piece {
	uintptr_t end;
	bool wanted; /* some range holds it */
	bool shared; /* and one that does won't make do with a copy */
};

static struct piece piece_at(const struct ranges *ranges, uintptr_t start, uintptr_t limit)
{
	struct piece piece = { .end = limit };

	for (const struct range *at = ranges->at; at < ranges->at + ranges->count; at++) {
		uintptr_t edge = at->start > start ? at->start : at->end;

		if (edge > start && edge < piece.end)
			piece.end = edge;
		if (at->start <= start && start < at->end) {
			piece.wanted = true;
			piece.shared |= !at->copy;
		}
	}
	return piece;
}

static __u64 region_kind(const struct mapping *mapping, const struct piece *piece)
{
	if (mapping->executable)
		return HYPLET_TEXT;
	if (mapping->writable && piece->shared)
		return HYPLET_DATA;
	return HYPLET_CONSTANTS;
}

static int resolve_mapping(const struct ranges *ranges, const struct mapping *mapping,
			   struct hyplet_region *regions, __u64 *count)
{
	struct piece piece;

	for (uintptr_t start = mapping->start; start < mapping->end; start = piece.end) {
		int err;

		piece = piece_at(ranges, start, mapping->end);
		if (!piece.wanted)
			continue;
		if (mapping->writable && mapping->executable)
			return fail(
				-EPERM,
				"the memory at 0x%jx is both writable and executable; keep code and data apart",
				(uintmax_t)start);
		err = append_region(regions, count, start, piece.end, region_kind(mapping, &piece));
		if (err)
			return err;
	}
	return 0;
}

int regions_resolve(const struct ranges *ranges, const void *rings, struct hyplet_region *regions,
		    __u64 *count)
{
	auto_fclose FILE *maps = mappings_open();
	struct mapping mapping;
	int err = 0;

	if (!maps)
		return fail(-errno, "can't read /proc/self/maps: %m; mount /proc");
	*count = 0;
	while (!err && mappings_next(maps, &mapping)) {
		if (mapping.start == (uintptr_t)rings)
			err = append_region(regions, count, mapping.start, mapping.end,
					    HYPLET_RINGS);
		else if (mapping.readable)
			err = resolve_mapping(ranges, &mapping, regions, count);
	}
	return err;
}

int regions_insert(struct hyplet_region *regions, __u64 *count, const struct hyplet_region *region)
{
	__u64 place = *count;

	if (*count == HYPLET_MAX_REGIONS)
		return too_many_mappings();
	for (; place && regions[place - 1].start > region->start; place--)
		regions[place] = regions[place - 1];
	regions[place] = *region;
	++*count;
	return 0;
}
