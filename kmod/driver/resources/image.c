// SPDX-License-Identifier: GPL-2.0-only
#include "image.h"

#include <linux/backing-dev.h>
#include <linux/mm.h>
#include <linux/pagemap.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "support/support.h"
#include "warming.h"

#define RINGS_SIZE PAGE_ALIGN(sizeof(struct hyplet_shared))

static const struct image_region *find_region(const struct image *image, u64 address,
					      enum hyplet_region_kind kind)
{
	for (u64 i = 0; i < image->region_count; i++) {
		const struct image_region *region = &image->regions[i];

		if (address - region->start < region->size && region->kind == kind)
			return region;
	}
	return NULL;
}

/* Regions are whole pages of the process's own range, in rising order from @floor. */
static bool is_valid_region(const struct hyplet_region *region, u64 floor)
{
	if (region->kind >= HYPLET_REGION_KINDS || !region->size ||
	    !PAGE_ALIGNED(region->start | region->size))
		return false;
	if (region->start < floor || region->start >= TASK_SIZE ||
	    region->size > TASK_SIZE - region->start)
		return false;
	return region->kind != HYPLET_RINGS || region->size == RINGS_SIZE;
}

static int read_regions(struct image *image, struct hyplet_seal *seal, u64 limit)
{
	const struct hyplet_region __user *from = u64_to_user_ptr(seal->regions);
	u64 floor = ARCH_STUB_PAGE + PAGE_SIZE, total = 0;
	bool has_rings = false;

	for (u64 i = 0; i < image->region_count; i++) {
		struct hyplet_region region;

		if (copy_from_user(&region, &from[i], sizeof(region)))
			return -EFAULT;
		if (!is_valid_region(&region, floor) || (region.kind == HYPLET_RINGS && has_rings))
			return refuse(seal->why, -EINVAL, "the mapping at %#llx is not valid",
				      region.start);
		image->regions[i] = (struct image_region){ .start = region.start,
							   .size = region.size,
							   .kind = region.kind };
		floor = region.start + region.size;
		/* The module's own memory doesn't count against the limit. */
		if (region.kind == HYPLET_RINGS)
			has_rings = true;
		else if (region.kind != HYPLET_QUEUE)
			total += region.size;
	}
	if (total > limit)
		return refuse(
			seal->why, -E2BIG,
			"the hyplet maps %llu KiB, over its limit of %llu KiB; map less, or raise its memory limit",
			total >> 10, limit >> 10);
	if (seal->entry % ARCH_INSTRUCTION_ALIGNMENT ||
	    !find_region(image, seal->entry, HYPLET_TEXT))
		return refuse(seal->why, -ENOEXEC, "the hyplet's entry is outside its text");
	if (!has_rings || !find_region(image, seal->stack_top - 1, HYPLET_DATA))
		return refuse(seal->why, -EINVAL, "the hyplet's stack or rings are not mapped");
	return 0;
}

static int copy_pages(struct image_region *region)
{
	while (region->count < region->size >> PAGE_SHIFT) {
		u64 from = region->start + (region->count << PAGE_SHIFT);
		void *page = page_alloc();

		if (!page)
			return -ENOMEM;
		region->pages[region->count++] = virt_to_page(page);
		if (copy_from_user(page, u64_to_user_ptr(from), PAGE_SIZE))
			return -EFAULT;
		if (region->kind == HYPLET_TEXT)
			arch_text_written(page);
		cond_resched();
	}
	return 0;
}

/* A file system can't cope with writes that it never hears of. Linux checks this only from 6.5. */
static bool is_written_back(struct page *page)
{
	struct folio *folio = page_folio(page);
	struct address_space *mapping;

	if (folio_test_anon(folio) || folio_test_swapbacked(folio))
		return false;
	mapping = folio_mapping(folio);
	return mapping && mapping_can_writeback(mapping);
}

static int pin_pages(struct image_region *region)
{
	int wanted = region->size >> PAGE_SHIFT;
	int pinned;

	if (step_fails())
		return -ENOMEM;
	pinned = pin_user_pages_fast(region->start, wanted, FOLL_WRITE | FOLL_LONGTERM,
				     region->pages);
	if (pinned < 0)
		return pinned;
	/* Even if these are too few, image_free() must unpin them. */
	region->count = pinned;
	if (pinned != wanted)
		return -EFAULT;
	for (int i = 0; i < pinned; i++)
		if (is_written_back(region->pages[i]))
			return -EFAULT;
	return 0;
}

int image_map_region(struct image *image, const struct image_region *region)
{
	static const enum arch_access access[] = { [HYPLET_TEXT] = ARCH_READ_EXECUTE,
						   [HYPLET_CONSTANTS] = ARCH_READ,
						   [HYPLET_DATA] = ARCH_READ_WRITE };
	int err = 0;

	for (unsigned long i = 0; !err && i < region->count; i++)
		err = arch_space_map(&image->space, region->start + (i << PAGE_SHIFT),
				     region->pages[i], access[region->kind]);
	return err;
}

static int take_region(struct image *image, struct image_region *region, char *why)
{
	int err;

	if (region->kind == HYPLET_RINGS || region->kind == HYPLET_QUEUE)
		return 0;
	region->pages = memory_alloc((region->size >> PAGE_SHIFT) * sizeof(*region->pages));
	if (!region->pages)
		return -ENOMEM;
	/* Data is shared with the process. The rest is copied, so that it can't change later. */
	if (region->kind == HYPLET_DATA)
		err = pin_pages(region);
	else
		err = copy_pages(region);
	if (err == -EFAULT)
		return refuse(
			why, err,
			"can't take the memory at %#llx; data must be writable, and not a shared mapping of a file",
			region->start);
	if (err)
		return err;
	return image_map_region(image, region);
}

/* It starts with the page that a hyplet returns to, whose one instruction is a system call. */
int image_create_space(struct image *image)
{
	int err = arch_space_create(&image->space);

	if (err)
		return err;
	image->stub = page_alloc();
	if (!image->stub)
		return -ENOMEM;
	*(u32 *)(image->stub + ARCH_STUB_ADDRESS - ARCH_STUB_PAGE) = hyplet_return_stub;
	arch_text_written(image->stub);
	return arch_space_map(&image->space, ARCH_STUB_PAGE, virt_to_page(image->stub),
			      ARCH_EXECUTE);
}

static int fill_image(struct image *image, struct hyplet_seal *seal, u64 memory_limit)
{
	int err;

	err = read_regions(image, seal, memory_limit);
	if (err)
		return err;
	err = image_create_space(image);
	if (err)
		return err;
	for (u64 i = 0; i < image->region_count; i++) {
		err = take_region(image, &image->regions[i], seal->why);
		if (err)
			return err;
	}
	arch_text_complete();
	return 0;
}

struct image *image_create(struct hyplet_seal *seal, u64 memory_limit)
{
	struct image *image;
	int err;

	if (seal->region_count > HYPLET_MAX_REGIONS)
		return ERR_PTR(refuse(seal->why, -E2BIG, "a hyplet may have %u mappings; map fewer",
				      HYPLET_MAX_REGIONS));
	image = memory_alloc(struct_size(image, regions, seal->region_count));
	if (!image)
		return ERR_PTR(-ENOMEM);
	image->region_count = seal->region_count;

	err = fill_image(image, seal, memory_limit);
	if (err) {
		image_free(image);
		return ERR_PTR(err);
	}
	return image;
}

static void add_warm_pages(struct port_call *call, const struct image_region *region)
{
	for (unsigned long i = 0; i < region->count && i < WARM_PAGES_OF_REGION; i++)
		warm_page_add(call, page_address(region->pages[i]));
}

static bool has_line(const void *image, enum hyplet_region_kind kind, u64 line)
{
	return find_region(image, line, kind);
}

static void find_first_lines(const struct image *image, const struct hyplet_seal *seal,
			     struct first_lines *first)
{
	const struct first_uses uses = {
		.entry = seal->entry,
		.stack_top = seal->stack_top,
		.params = &seal->params,
		.values = &seal->values,
		.has_line = has_line,
		.memory = image,
	};

	first_lines_find(first, &uses);
}

static int map_own_memory(struct image *image, const struct image_region *region, void *memory)
{
	for (u64 at = 0; at < region->size; at += PAGE_SIZE) {
		int err = arch_space_map(&image->space, region->start + at,
					 vmalloc_to_page(memory + at), ARCH_READ_WRITE);

		if (err)
			return err;
	}
	return 0;
}

int image_add_queue(struct image *image, void *queue, u64 size, u64 *address, char *why)
{
	for (u64 i = 0; i < image->region_count; i++) {
		const struct image_region *region = &image->regions[i];

		if (region->kind == HYPLET_QUEUE && region->size == size) {
			*address = region->start;
			return map_own_memory(image, region, queue);
		}
	}
	return refuse(why, -EINVAL, "the hyplet's feed is not mapped");
}

int image_finish(struct image *image, const struct hyplet_seal *seal, struct hyplet_shared *shared,
		 struct port_call *call)
{
	const struct image_region *text = find_region(image, seal->entry, HYPLET_TEXT);
	const struct image_region *rings = image->regions;
	int err;

	while (rings->kind != HYPLET_RINGS)
		rings++;
	err = map_own_memory(image, rings, shared);
	if (err)
		return err;
	arch_frame_init(&call->frame, &image->space, seal, rings->start);
	call->frame.is_secret = image->secret != NULL;
	find_first_lines(image, seal, &call->first_lines);

	/* The entry's text first, and then what follows it: its constants and data. */
	for (u64 i = 0; i < image->region_count; i++)
		add_warm_pages(call,
			       &image->regions[(text - image->regions + i) % image->region_count]);
	return 0;
}

static bool is_shared(const struct image *image, const struct image_region *region)
{
	return region->kind == HYPLET_DATA && !image->secret;
}

static void free_pages_of(const struct image *image, struct image_region *region)
{
	while (region->count) {
		void *page = page_address(region->pages[--region->count]);

		if (image->secret)
			memzero_explicit(page, PAGE_SIZE);
		page_free(page);
		cond_resched();
	}
}

void image_free(struct image *image)
{
	if (!image)
		return;
	arch_space_destroy(&image->space);
	for (u64 i = 0; i < image->region_count; i++) {
		struct image_region *region = &image->regions[i];

		if (is_shared(image, region))
			unpin_user_pages_dirty_lock(region->pages, region->count, true);
		else
			free_pages_of(image, region);
		memory_free(region->pages);
	}
	if (image->secret)
		memzero_explicit(image->secret, sizeof(*image->secret));
	memory_free(image->secret);
	page_free(image->stub);
	memory_free(image);
}

u64 *image_word(const struct image *image, u64 address)
{
	const struct image_region *region = find_region(image, address, HYPLET_DATA);

	if (!region || address % sizeof(u64))
		return NULL;
	return page_address(region->pages[(address - region->start) >> PAGE_SHIFT]) +
	       offset_in_page(address);
}

bool image_shares_range(const struct image *image, u64 start, u64 end)
{
	for (u64 i = 0; i < image->region_count; i++) {
		const struct image_region *region = &image->regions[i];

		if (is_shared(image, region) && start < region->start + region->size &&
		    end > region->start)
			return true;
	}
	return false;
}

static bool page_is_at(struct mm_struct *mm, u64 address, const struct page *expected)
{
	struct page *page;

	/* A pinned page is never on a disk, so one that would have to be waited for is not ours. */
	if (get_user_pages_remote(mm, address, 1, FOLL_NOWAIT, &page, NULL) != 1)
		return false;
	put_page(page);
	return page == expected;
}

bool image_is_still_shared(const struct image *image, struct mm_struct *mm)
{
	for (u64 i = 0; i < image->region_count; i++) {
		const struct image_region *region = &image->regions[i];

		if (!is_shared(image, region))
			continue;
		for (unsigned long n = 0; n < region->count; n++)
			if (!page_is_at(mm, region->start + (n << PAGE_SHIFT), region->pages[n]))
				return false;
	}
	return true;
}
