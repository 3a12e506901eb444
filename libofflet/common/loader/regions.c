// SPDX-License-Identifier: MIT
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

int ranges_add(struct ranges *ranges, const void *start, size_t size, bool copy)
{
	uintptr_t address = (uintptr_t)start;
	struct range range = { page_down(address), page_up(address + size), copy };

	if (!size || range.end <= range.start || address + size < address)
		return fail(-EINVAL, "the range at %p is empty, or wraps round; check its size",
			    start);
	for (size_t i = 0; i < ranges->count; i++)
		if (!memcmp(&ranges->at[i], &range, offsetof(struct range, copy)) &&
		    ranges->at[i].copy == copy)
			return 0;
	if (ranges->count == ARRAY_SIZE(ranges->at))
		return fail(-E2BIG, "a hyplet may have %d mappings; map fewer, larger ones",
			    HYPLET_MAX_REGIONS);
	ranges->at[ranges->count++] = range;
	return 0;
}

bool ranges_cover(const struct ranges *ranges, const struct range *range)
{
	for (const struct range *at = ranges->at; at < ranges->at + ranges->count; at++)
		if (at->start <= range->start && at->end >= range->end)
			return true;
	return false;
}

static int match_object(struct dl_phdr_info *info, size_t size, void *data)
{
	struct object *object = data;

	for (const Elf64_Phdr *at = info->dlpi_phdr; at < info->dlpi_phdr + info->dlpi_phnum;
	     at++) {
		if (at->p_type != PT_LOAD ||
		    object->base - info->dlpi_addr - at->p_vaddr >= at->p_memsz)
			continue;
		object->base = info->dlpi_addr;
		object->segments = info->dlpi_phdr;
		object->segment_count = info->dlpi_phnum;
		COPY_TEXT(object->path, *info->dlpi_name ? info->dlpi_name : "/proc/self/exe");
		return 1;
	}
	return 0;
}

int object_find(const void *address, struct object *object)
{
	object->base = (uintptr_t)address;
	if (!dl_iterate_phdr(match_object, object))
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

		/* The linker protects only whole pages; the rest of that segment is among the
		 * variables. */
		if (segment->p_type == PT_GNU_RELRO)
			end = page_down(end);
		else if (segment->p_type != PT_LOAD ||
			 (segment->p_flags & PF_W && part == OBJECT_FIXED))
			continue;
		if (end > start)
			err = ranges_add(ranges, (void *)start, end - start, part != OBJECT_WHOLE);
	}
	return err;
}

int ranges_add_library(struct ranges *ranges, const void *function)
{
	const void *guard = dlsym(RTLD_DEFAULT, "__stack_chk_guard");
	int err = function ? ranges_add_object(ranges, function, OBJECT_COPY) : 0;

	return err ?: guard ? ranges_add(ranges, guard, sizeof(long), true) : 0;
}

FILE *mappings_open(void)
{
	return fopen("/proc/self/maps", "re");
}

bool mappings_next(FILE *maps, struct mapping *mapping)
{
	char line[PATH_MAX + 128], *at;

	if (!maps || !fgets(line, sizeof(line), maps))
		return false;
	mapping->start = strtoul(line, &at, 16);
	mapping->end = strtoul(at + 1, &at, 16);
	copy_text(mapping->access, sizeof(mapping->access), at + 1);
	at = strpbrk(at, "/[") ?: strchr(at, '\0');
	at[strcspn(at, "\n")] = '\0';
	COPY_TEXT(mapping->name, at);
	return true;
}

static int append(struct hyplet_region *regions, __u64 *count, uintptr_t start, uintptr_t end,
		  __u64 kind)
{
	struct hyplet_region *last = *count ? &regions[*count - 1] : NULL;

	if (last && last->kind == kind && last->start + last->size == start)
		last->size += end - start;
	else if (*count == HYPLET_MAX_REGIONS)
		return fail(-E2BIG, "a hyplet may have %d mappings; map fewer, larger ones",
			    HYPLET_MAX_REGIONS);
	else
		regions[(*count)++] = (struct hyplet_region){ start, end - start, kind };
	return 0;
}

/* From @start, how far the ranges agree; and there, whether they want it at all and want it shared.
 */
static uintptr_t stretch(const struct ranges *ranges, uintptr_t start, uintptr_t end, bool *wanted,
			 bool *shared)
{
	*wanted = *shared = false;
	for (const struct range *at = ranges->at; at < ranges->at + ranges->count; at++) {
		uintptr_t edge = at->start > start ? at->start : at->end;

		if (edge > start && edge < end)
			end = edge;
		if (at->start <= start && start < at->end) {
			*wanted = true;
			*shared |= !at->copy;
		}
	}
	return end;
}

static int resolve_mapping(const struct ranges *ranges, const struct mapping *mapping,
			   struct hyplet_region *regions, __u64 *count)
{
	bool writable = mapping->access[1] == 'w', executable = mapping->access[2] == 'x', wanted,
	     shared;
	int err = 0;

	for (uintptr_t start = mapping->start, end; !err && start < mapping->end; start = end) {
		end = stretch(ranges, start, mapping->end, &wanted, &shared);
		if (wanted && writable && executable)
			return fail(
				-EPERM,
				"the memory at 0x%jx is both writable and executable; keep code and data apart",
				(uintmax_t)start);
		if (wanted)
			err = append(regions, count, start, end,
				     executable		? HYPLET_TEXT :
				     writable && shared ? HYPLET_DATA :
							  HYPLET_CONSTANTS);
	}
	return err;
}

int regions_resolve(const struct ranges *ranges, const void *rings, struct hyplet_region *regions,
		    __u64 *count)
{
	auto_fclose FILE *maps = mappings_open();
	struct mapping mapping;
	int err = maps ? 0 : fail(-errno, "can't read /proc/self/maps: %m; mount /proc");

	*count = 0;
	while (!err && mappings_next(maps, &mapping)) {
		if (mapping.start == (uintptr_t)rings)
			err = append(regions, count, mapping.start, mapping.end, HYPLET_RINGS);
		else if (mapping.access[0] == 'r')
			err = resolve_mapping(ranges, &mapping, regions, count);
	}
	return err;
}
