// SPDX-License-Identifier: MIT
/* Checks the regions of RAM that the file asks for, and finds a better place for a wrong one. */
#include "partition_plan.h"

/* With no store, the boot stage puts Linux after the firmware. Debian's kernel takes half this. */
#define KERNEL_BYTES (62ULL << 20)

static const struct region_words {
	const char *name; /* in a message */
	const char *address_key, *size_key;
} words[REGIONS] = {
	[REGION_MEMORY] = { "'memory'", "memory.address", "memory.size" },
	[REGION_REPORTS] = { "'reports'", "reports.address", "reports.size" },
	[REGION_SHARED_PAGE] = { "'shared_page'", "shared_page", "shared_page" },
	[REGION_STORE] = { "'store'", "linux.store.address", "linux.store.size" },
};

struct area {
	struct manifest_region region;
	const char *name;
};

struct areas {
	size_t count;
	struct area *at;
	bool is_incomplete; /* for want of memory */
};

struct memory_map {
	struct areas ram;
	struct areas taken; /* first what the board has, and then the file's regions in order */
	bool must_move[REGIONS]; /* so it is in no other region's way */
	uint64_t limit; /* the payload reaches no address from here on */
};

static void memory_map_clear(struct memory_map *map)
{
	free(map->ram.at);
	free(map->taken.at);
}

static void add_area(struct areas *areas, uint64_t address, uint64_t size, const char *name)
{
	struct area *longer;

	if (!size || address + size < address)
		return;
	longer = reallocarray(areas->at, areas->count + 1, sizeof(*longer));
	if (!longer) {
		areas->is_incomplete = true;
		return;
	}
	areas->at = longer;
	areas->at[areas->count++] = (struct area){ { address, size }, name };
}

static void add_areas_of(struct areas *areas, const struct board_node *node)
{
	struct manifest_region region;

	for (size_t i = 0; board_node_region(node, i, &region); i++)
		add_area(areas, region.address, region.size, node->path);
}

static void add_reserved_areas(struct areas *taken, const struct board_tree *board)
{
	const struct board_node *reserved = board_find(board, "/reserved-memory");
	uint64_t start, size;

	for_each_board_node(node, board)
		if (reserved && node->parent == reserved && node->is_enabled)
			add_areas_of(taken, node);
	for (int i = 0; i < fdt_num_mem_rsv(board->fdt); i++)
		if (!fdt_get_mem_rsv(board->fdt, i, &start, &size))
			add_area(taken, start, size, "a /memreserve/ of the board's");
}

/* What the boot stage loads for Linux, as far as that can be known */
static void add_linuxs_areas(struct areas *taken, const struct board_tree *board,
			     uint64_t ram_start)
{
	const struct board_node *chosen = board_find(board, "/chosen");
	uint64_t start, end;

	add_area(taken, ram_start + FIRMWARE_BYTES, KERNEL_BYTES,
		 "the place where Linux's kernel is loaded");
	if (!chosen)
		return;
	start = board_node_number(chosen, "linux,initrd-start", 0);
	end = board_node_number(chosen, "linux,initrd-end", 0);
	if (start && end > start)
		add_area(taken, start, end - start, "the initrd of /chosen");
}

static int read_memory_map(const struct partition_plan *plan, struct memory_map *map)
{
	uint64_t start = UINT64_MAX;

	for_each_board_node(node, &plan->board)
		if (node->is_enabled && board_node_has_type(node, "memory"))
			add_areas_of(&map->ram, node);
	for (size_t i = 0; i < map->ram.count; i++)
		if (map->ram.at[i].region.address < start)
			start = map->ram.at[i].region.address;

	add_area(&map->taken, start, FIRMWARE_BYTES, "the firmware");
	/* A store's entry puts the kernel wherever there is room. */
	if (map->ram.count && !plan->regions[REGION_STORE].size)
		add_linuxs_areas(&map->taken, &plan->board, start);
	add_reserved_areas(&map->taken, &plan->board);
	for (size_t id = 0; id < REGIONS; id++)
		add_area(&map->taken, plan->regions[id].address, plan->regions[id].size,
			 words[id].name);
	map->limit = *plan->file->payload ? UINT64_MAX : MANIFEST_ADDRESS_LIMIT;
	return map->ram.is_incomplete || map->taken.is_incomplete ? fail_memory() : 0;
}

static const struct area *area_at(const struct areas *areas, uint64_t address)
{
	for (size_t i = 0; i < areas->count; i++)
		if (regions_overlap(areas->at[i].region, (struct manifest_region){ address, 1 }))
			return &areas->at[i];
	return NULL;
}

/* It may run on from one bank into the next. */
static bool is_in_ram(const struct memory_map *map, struct manifest_region region)
{
	for (uint64_t address = region.address; address < region.address + region.size;) {
		const struct area *bank = area_at(&map->ram, address);

		if (!bank)
			return false;
		address = bank->region.address + bank->region.size;
	}
	return true;
}

static bool stays(const struct memory_map *map, const struct area *area)
{
	for (size_t id = 0; id < REGIONS; id++)
		if (area->name == words[id].name)
			return !map->must_move[id];
	return true;
}

/* The first area that @region would overlap, if it were the region @id */
static const struct area *obstacle(const struct memory_map *map, enum plan_region_id id,
				   struct manifest_region region)
{
	for (size_t i = 0; i < map->taken.count; i++)
		if (map->taken.at[i].name != words[id].name && stays(map, &map->taken.at[i]) &&
		    regions_overlap(map->taken.at[i].region, region))
			return &map->taken.at[i];
	return NULL;
}

static bool is_in_reach(const struct memory_map *map, enum plan_region_id id,
			struct manifest_region region)
{
	return id == REGION_STORE || region.address + region.size <= map->limit;
}

struct search {
	const struct memory_map *map;
	enum plan_region_id id;
	struct manifest_region wanted;
	u64 best, best_distance;
};

static void try_address(struct search *search, uint64_t address)
{
	struct manifest_region region = { address, search->wanted.size };
	uint64_t wanted = search->wanted.address;
	uint64_t distance = address > wanted ? address - wanted : wanted - address;

	if (distance >= search->best_distance || address + region.size < address ||
	    !is_in_ram(search->map, region) || !is_in_reach(search->map, search->id, region) ||
	    obstacle(search->map, search->id, region))
		return;
	search->best = address;
	search->best_distance = distance;
}

static void try_around(struct search *search, uint64_t edge)
{
	uint64_t size = search->wanted.size, below = edge - edge % size;

	try_address(search, below);
	try_address(search, below + size);
	try_address(search, below - size);
}

static void try_around_each(struct search *search, const struct areas *areas)
{
	for (size_t i = 0; i < areas->count; i++) {
		try_around(search, areas->at[i].region.address);
		try_around(search, areas->at[i].region.address + areas->at[i].region.size);
	}
}

/* What to write so that the region @id has @size bytes, as near as can be to where it is now */
static struct text remedy_for(const struct partition_plan *plan, const struct memory_map *map,
			      enum plan_region_id id, uint64_t size)
{
	struct manifest_region now = plan->regions[id];
	struct search search = { map, id, { now.address, size }, .best_distance = UINT64_MAX };
	struct text text;

	/* The nearest free place is beside the one that was wanted, or beside something's edge. */
	try_around(&search, now.address);
	try_around(&search, map->limit);
	try_around_each(&search, &map->ram);
	try_around_each(&search, &map->taken);
	if (search.best_distance == UINT64_MAX)
		snprintf(text.s, sizeof(text.s), "make do with less, since RAM has no free %.32s",
			 size_text(size).s);
	else if (size == now.size)
		snprintf(text.s, sizeof(text.s), "the nearest address that works is 0x%llx",
			 search.best);
	else if (search.best == now.address)
		snprintf(text.s, sizeof(text.s), "use 'size: %.32s'", size_text(size).s);
	else
		snprintf(text.s, sizeof(text.s), "use {address: 0x%llx, size: %.32s}", search.best,
			 size_text(size).s);
	return text;
}

struct text size_text(uint64_t bytes)
{
	static const char *const units[] = { "KiB", "MiB", "GiB" };
	u64 count = (bytes + 1023) / 1024;
	size_t unit = 0;
	struct text text;

	for (; count && count % 1024 == 0 && unit + 1 < ARRAY_SIZE(units); unit++)
		count /= 1024;
	snprintf(text.s, sizeof(text.s), "%llu%s", count, units[unit]);
	return text;
}

static struct text span_text(struct manifest_region region)
{
	struct text text;

	snprintf(text.s, sizeof(text.s), "0x%llx to 0x%llx", region.address,
		 region.address + region.size - 1);
	return text;
}

static struct text ram_text(const struct memory_map *map)
{
	struct text list = {};

	for (size_t i = 0; i < map->ram.count; i++)
		text_list_add(&list, span_text(map->ram.at[i].region).s);
	return list;
}

static uint64_t size_that_pmp_takes(uint64_t bytes)
{
	uint64_t size = PARTITION_PAGE_BYTES;

	while (size < bytes)
		size *= 2;
	return size;
}

/* Of two regions of the file that overlap, only the later gets the error. */
static bool is_later_region(const struct area *area, enum plan_region_id id)
{
	for (size_t later = id + 1; later < REGIONS; later++)
		if (area->name == words[later].name)
			return true;
	return false;
}

static void check_region(struct partition_plan *plan, const struct memory_map *map,
			 enum plan_region_id id)
{
	struct manifest_region region = plan->regions[id];
	uint64_t size = size_that_pmp_takes(region.size);
	const struct area *other = obstacle(map, id, region);
	const char *name = words[id].name, *key = words[id].address_key;
	struct text remedy = remedy_for(plan, map, id, size);

	if (size != region.size)
		plan_error(plan, words[id].size_key,
			   "the size of %s must be a power of two, and 4KiB or more, for PMP; %s",
			   name, remedy.s);
	else if (region.address % size)
		plan_error(
			plan, key,
			"%s is not aligned: PMP needs an address that is a multiple of its %s; %s",
			name, size_text(size).s, remedy.s);
	else if (!is_in_ram(map, region))
		plan_error(plan, key, "%s (%s) is not within the board's RAM (%s); %s", name,
			   span_text(region).s, ram_text(map).s, remedy.s);
	else if (!is_in_reach(map, id, region))
		plan_error(plan, key, "%s is past the %s that offlet's payload can reach; %s", name,
			   size_text(map->limit).s, remedy.s);
	else if (other && !is_later_region(other, id))
		plan_error(plan, key, "%s (%s) overlaps %s (%s); %s", name, span_text(region).s,
			   other->name, span_text(other->region).s, remedy.s);
}

static struct manifest_region as_region(struct written_region written)
{
	return (struct manifest_region){ written.address, written.size };
}

int plan_regions(struct partition_plan *plan)
{
	struct memory_map map cleanup(memory_map_clear) = {};
	const struct partition_file *file = plan->file;
	int err;

	plan->regions[REGION_MEMORY] = as_region(file->memory);
	plan->regions[REGION_REPORTS] = as_region(file->reports);
	plan->regions[REGION_STORE] = as_region(file->store);
	plan->regions[REGION_SHARED_PAGE] =
		(struct manifest_region){ file->shared_page, PARTITION_PAGE_BYTES };
	err = read_memory_map(plan, &map);
	if (err)
		return err;
	if (!map.ram.count) {
		plan_error(
			plan, "board",
			"%s gives the board no RAM, perhaps because a boot stage fills that in; add a /memory node, or copy /sys/firmware/fdt from the running board",
			plan->board.path);
		return 0;
	}
	plan->firmware = map.taken.at[0].region;
	for (size_t id = 0; id < REGIONS; id++) {
		size_t errors_before = file->source.error_count;

		if (partition_file_has(file, words[id].address_key))
			check_region(plan, &map, id);
		map.must_move[id] = file->source.error_count > errors_before;
	}
	return 0;
}

int plan_check_room(struct partition_plan *plan, enum plan_region_id id, uint64_t needed,
		    const char *what)
{
	struct memory_map map cleanup(memory_map_clear) = {};
	int err;

	if (needed <= plan->regions[id].size)
		return 0;
	err = read_memory_map(plan, &map);
	if (err)
		return err;
	plan_error(plan, words[id].size_key, "%s has %s, and %s needs %s; %s", words[id].name,
		   size_text(plan->regions[id].size).s, what, size_text(needed).s,
		   remedy_for(plan, &map, id, size_that_pmp_takes(needed)).s);
	return 0;
}
