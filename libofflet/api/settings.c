// SPDX-License-Identifier: MIT
/* The memory and limits that later hyplets get. */
#include <malloc.h>
#include <sys/auxv.h>

#include "api.h"
#include "common/task/task_name.h"

#define LEAST_STACK 4096

pthread_mutex_t api_lock = PTHREAD_MUTEX_INITIALIZER;
struct settings settings;

const char *hyp_error(void)
{
	return failure();
}

/*
 * Counts the process's readable mappings that together hold a range, and gives the last of them.
 * Returns 0 if part of the range is in none.
 */
static size_t find_mappings(const void *address, size_t size, struct mapping *last)
{
	auto_fclose FILE *maps = mappings_open();
	uintptr_t at = (uintptr_t)address;
	size_t count = 0;

	while (mappings_next(maps, last)) {
		if (at < last->start || at >= last->end || !last->readable)
			continue;
		count++;
		if (size <= last->end - (uintptr_t)address)
			return count;
		at = last->end;
	}
	return 0;
}

static int check_range(const void *address, size_t size)
{
	struct mapping last;

	if (!find_mappings(address, size, &last))
		return fail(
			-EFAULT,
			"the process has no memory for all %zu bytes at %p; check the address and the size",
			size, address);
	return 0;
}

int hyp_map(const void *address, size_t size)
{
	int err;

	hold_api_lock();
	err = check_range(address, size);
	if (err)
		return err;
	return ranges_add(&settings.ranges, address, size);
}

int hyp_map_vma(const void *address, size_t size)
{
	struct mapping mapping;

	if (find_mappings(address, size, &mapping) != 1)
		return fail(-EINVAL, "no one mapping holds all %zu bytes at %p; use hyp_map()",
			    size, address);
	return hyp_map((void *)mapping.start, mapping.end - mapping.start);
}

int hyp_map_section(const char *name)
{
	auto_free char *bytes = NULL;
	Elf *elf cleanup(elf_end_p) = NULL;
	struct object program;
	GElf_Shdr section;
	size_t size;
	int err;

	err = object_find((void *)getauxval(AT_ENTRY), &program);
	if (err)
		return err;
	err = read_file(program.path, HYPLET_MAX_MEMORY, &bytes, &size);
	if (err)
		return err;
	err = elf_file_open(bytes, size, program.path, &elf);
	if (err)
		return err;
	if (!elf_file_section(elf, name, &section) || !(section.sh_flags & SHF_ALLOC))
		return fail(
			-ENOENT,
			"the program has no section '%s'; put something in it with __attribute__((section(\"%s\")))",
			name, name);
	return hyp_map((void *)(program.base + section.sh_addr), section.sh_size);
}

/* The kernel's own pages, [vdso] and [vvar], can't be given to a hyplet. */
static bool is_private_memory(const struct mapping *mapping)
{
	return mapping->readable && mapping->private && strncmp(mapping->name, "[v", 2) != 0;
}

int hyp_map_all(void)
{
	auto_fclose FILE *maps = mappings_open();
	struct mapping at;
	int err = 0;

	if (!maps)
		err = fail(-errno, "can't read /proc/self/maps: %m; mount /proc");
	hold_api_lock();
	/* If free() gave part of the heap back to Linux, the hyplet that has it would fail. */
	mallopt(M_TRIM_THRESHOLD, -1);
	while (!err && mappings_next(maps, &at))
		if (is_private_memory(&at))
			err = ranges_add(&settings.ranges, (void *)at.start, at.end - at.start);
	return err;
}

int hyp_unmap(const void *address)
{
	struct ranges *ranges = &settings.ranges;
	size_t kept = 0, before;

	hold_api_lock();
	before = ranges->count;
	for (size_t i = 0; i < before; i++)
		if ((uintptr_t)address < ranges->at[i].start ||
		    (uintptr_t)address >= ranges->at[i].end)
			ranges->at[kept++] = ranges->at[i];
	ranges->count = kept;
	if (kept == before)
		return fail(-ENOENT,
			    "%p has not been mapped; give an address that was given to hyp_map()",
			    address);
	return 0;
}

int hyp_set_stack(void *address, size_t size)
{
	int err;

	if (size < LEAST_STACK)
		return fail(-EINVAL, "a stack of %zu bytes is too small; give 4 KiB or more", size);
	err = check_range(address, size);
	if (err)
		return err;

	hold_api_lock();
	settings.stack = address;
	settings.stack_size = size;
	return 0;
}

int hyp_set_memory_limit(size_t bytes)
{
	hold_api_lock();

	if (!bytes || bytes > HYPLET_MAX_MEMORY)
		return fail(-EINVAL, "that memory limit is out of range; give one up to 1 GiB");
	settings.memory_limit = bytes;
	return 0;
}

int hyp_set_budget(long ns)
{
	hold_api_lock();

	if (ns < 0 || ns > (long)HYPLET_MAX_BUDGET_NS)
		return fail(-EINVAL, "that budget is out of range; give one up to 1 s");
	settings.budget_ns = ns;
	return 0;
}

int hyp_set_name(const char *name)
{
	char plain[HYPLET_NAME_SIZE];

	hold_api_lock();
	task_name_from_path(name, plain);
	if (strcmp(plain, name) != 0)
		return fail(
			-EINVAL,
			"'%s' can't be a task's name; use up to 63 letters, digits, '_', '.' and '-'",
			name);
	COPY_TEXT(settings.name, name);
	return 0;
}

void hyp_set_unguarded(int accept)
{
	hold_api_lock();

	settings.unguarded = accept;
}
