// SPDX-License-Identifier: GPL-2.0-only
#include "page_tables.h"

#include "arena.h"

#define LEVEL_BITS 9
#define ENTRIES (1U << LEVEL_BITS)
#define ROOT_SHIFT (PAGE_SHIFT + 2 * LEVEL_BITS)

#define ENTRY_VALID BIT(0)
#define ENTRY_READ BIT(1)
#define ENTRY_WRITE BIT(2)
#define ENTRY_EXECUTE BIT(3)
#define ENTRY_USER BIT(4)
#define ENTRY_GLOBAL BIT(5)
#define ENTRY_PAGE_SHIFT 10

/* Some harts fault on a page that isn't marked as accessed and dirty already. */
#define ENTRY_LEAF (ENTRY_VALID | BIT(6) | BIT(7))

static_assert(WINDOW_ADDRESS + MANIFEST_ADDRESS_LIMIT == ENGINE_ADDRESS);

/* From payload.ld */
extern char payload_start[], engine_variables[];
extern u64 engine_end[];

/* The engine, the three regions of memory and each chip take two tables at most. */
#define UPPER_TABLES (2 * (4 + MANIFEST_MAX_CHIPS))

static struct {
	u64 root[ENTRIES];
	u64 upper[UPPER_TABLES][ENTRIES];
} own_tables __attribute__((__aligned__(PAGE_SIZE)));

static u64 engine_physical;

static u64 entry_for(u64 physical, u64 flags)
{
	return physical >> PAGE_SHIFT << ENTRY_PAGE_SHIFT | flags;
}

static u64 physical_in(u64 entry)
{
	return entry >> ENTRY_PAGE_SHIFT << PAGE_SHIFT;
}

static void *target_of(u64 entry)
{
	return in_window(physical_in(entry));
}

static unsigned int index_of(u64 address, unsigned int shift)
{
	return (address >> shift) % ENTRIES;
}

/* With the MMU off, so each table's address is a physical one. The page has 2^@page_shift bytes. */
static void map_upper_page(u64 address, u64 physical, unsigned int page_shift, u64 use)
{
	static unsigned int tables_used;
	u64 *table = own_tables.root;

	for (unsigned int shift = ROOT_SHIFT; shift > page_shift; shift -= LEVEL_BITS) {
		u64 *entry = &table[index_of(address, shift)];

		if (!*entry)
			*entry = entry_for((u64)own_tables.upper[tables_used++], ENTRY_VALID);
		table = (u64 *)physical_in(*entry);
	}
	table[index_of(address, page_shift)] =
		entry_for(physical, ENTRY_LEAF | ENTRY_GLOBAL | ENTRY_READ | use);
}

/*
 * A U54 checks PMP against the whole of a large page, so none may reach past its region. Regions
 * are aligned powers of two.
 */
static void map_in_window(u64 physical, u64 size)
{
	unsigned int page_shift = ROOT_SHIFT;

	while (1ULL << page_shift > size)
		page_shift -= LEVEL_BITS;
	for (u64 at = physical; at < physical + size; at += 1ULL << page_shift)
		map_upper_page(WINDOW_ADDRESS + at, at, page_shift, ENTRY_WRITE);
}

u64 page_tables_init(const struct manifest_settings *settings)
{
	engine_physical = (u64)payload_start;
	for (u64 at = engine_physical; at < (u64)engine_end; at += PAGE_SIZE)
		map_upper_page(ENGINE_ADDRESS + (at - engine_physical), at, PAGE_SHIFT,
			       at < (u64)engine_variables ? ENTRY_EXECUTE : ENTRY_WRITE);
	map_in_window(settings->memory.address, settings->memory.size);
	map_in_window(settings->reports.address, settings->reports.size);
	map_in_window(settings->shared_page, PAGE_SIZE);
	for (u64 i = 0; i < settings->chip_count; i++)
		map_in_window(settings->chips[i].address, PAGE_SIZE);
	return SATP_MODE_39 | (u64)own_tables.root >> PAGE_SHIFT;
}

void *engine_in_window(const void *own)
{
	return in_window(engine_physical + ((u64)own - ENGINE_ADDRESS));
}

u64 *space_create(void)
{
	return memcpy(arena_take(PAGE_SIZE), own_tables.root, PAGE_SIZE);
}

u64 space_register(const u64 *root)
{
	return SATP_MODE_39 | physical_of(root) >> PAGE_SHIFT;
}

static u64 flags_for(enum arch_access access)
{
	switch (access) {
	case ARCH_READ_EXECUTE:
		return ENTRY_LEAF | ENTRY_USER | ENTRY_READ | ENTRY_EXECUTE;
	case ARCH_READ_WRITE:
		return ENTRY_LEAF | ENTRY_USER | ENTRY_READ | ENTRY_WRITE;
	case ARCH_EXECUTE:
		return ENTRY_LEAF | ENTRY_USER | ENTRY_EXECUTE;
	default:
		return ENTRY_LEAF | ENTRY_USER | ENTRY_READ;
	}
}

void space_map(u64 *root, u64 address, void *memory, u64 size, enum arch_access access)
{
	for (u64 at = 0; at < size; at += PAGE_SIZE) {
		u64 *table = root;

		for (unsigned int shift = ROOT_SHIFT; shift > PAGE_SHIFT; shift -= LEVEL_BITS) {
			u64 *entry = &table[index_of(address + at, shift)];

			if (!*entry)
				*entry = entry_for(physical_of(arena_take(PAGE_SIZE)), ENTRY_VALID);
			table = target_of(*entry);
		}
		table[index_of(address + at, PAGE_SHIFT)] =
			entry_for(physical_of(memory + at), flags_for(access));
	}
}

void *space_find(const u64 *root, u64 address, enum arch_access access)
{
	const u64 *table = root;
	u64 entry = 0;

	if (address >> ROOT_SHIFT >= ENTRIES / 2)
		return NULL;
	for (int shift = ROOT_SHIFT; shift >= PAGE_SHIFT; shift -= LEVEL_BITS) {
		entry = table[index_of(address, shift)];
		if (!entry)
			return NULL;
		table = target_of(entry);
	}
	if (flags_for(access) & ~entry)
		return NULL;
	return target_of(entry) + address % PAGE_SIZE;
}
